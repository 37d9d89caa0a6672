#include "linalg/multiply.hpp"

#include "linalg/lapack.hpp"

namespace loadstone {
namespace {

template <class T>
void run_kernel(View<const T> a, View<const T> b, View<T> c, bool lower, Lookahead* lookahead) {
  Lookahead no_lookahead;
  Lookahead& ahead = lookahead ? *lookahead : no_lookahead;
  const kernels::Products<T>& products = kernels::products<T>();
  if (a.row_stride == 1 && c.row_stride == 1) return products.by_columns(a, b, c, lower, ahead);
  if (a.col_stride == 1 && b.row_stride == 1) return products.by_dots(a, b, c, lower, ahead);
  if (b.col_stride == 1 && c.col_stride == 1)  // Cᵀ += Bᵀ·Aᵀ
    return products.by_columns(b.transposed(), a.transposed(), c.transposed(), false, ahead);
  // No kernel takes this combination of storage orders, so B is copied into the other order.
  if (b.col_stride == 1 && a.col_stride == 1)
    return run_kernel<T>(a, Matrix<T>::copy_of(b).view(), c, lower, lookahead);
  run_kernel<T>(a, Matrix<T>::copy_of(b, Order::row_major).view(), c, lower, lookahead);
}

}  // namespace

template <class T>
void multiply_add(Operand<T> a, Operand<T> b, View<T> c, Lookahead* ahead) {
  const Index shortest = std::min({c.rows, c.cols, a.cols});
  if (shortest == 0) return;
  if (shortest < min_blas_dimension()) return run_kernel(a, b, c, false, ahead);
  if (c.order() == Order::column_major) return lapack::gemm(a, b, c);
  lapack::gemm(b.transposed(), a.transposed(), c.transposed());
}

template <class T>
void add_outer_square(Operand<T> a, View<T> c, Lookahead* ahead) {
  // With wide vectors the kernel, which packs nothing, beats BLAS until A outgrows the caches.
  const Index min_blas_order = kernels::active().vector_bytes >= 32 ? 3000 : min_blas_dimension();
  if (c.rows < min_blas_order) return run_kernel(a, a.transposed(), c, true, ahead);
  lapack::syrk(a, c);
}

template void multiply_add<float>(Operand<float>, Operand<float>, View<float>, Lookahead*);
template void multiply_add<double>(Operand<double>, Operand<double>, View<double>, Lookahead*);
template void add_outer_square<float>(Operand<float>, View<float>, Lookahead*);
template void add_outer_square<double>(Operand<double>, View<double>, Lookahead*);

Matrix<double> multiply(View<const double> a, View<const double> b) {
  auto product = Matrix<double>::zeros(a.rows, b.cols);
  multiply_add(a, b, product.view());
  return product;
}

void multiply_subtract(View<const double> a, View<const double> b, View<double> c) {
  auto negated = Matrix<double>::copy_of(b);
  scale_columns(negated.view(), Vector(b.cols, -1.0));
  multiply_add(a, negated.view(), c);
}

}  // namespace loadstone
