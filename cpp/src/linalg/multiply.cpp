#include "linalg/multiply.hpp"

#include <array>

#include "linalg/lapack.hpp"
#include "parallel/parallel_for.hpp"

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

/// Returns the halves of [0, size), cut at a whole number of vectors.
std::array<Range, 2> halves(Index size) {
  const Index middle = size / 32 * 16;
  return {Range{0, middle}, Range{middle, size}};
}

/// Says if a product must be cut along its longest dimension, so that it can be interrupted.
/// Otherwise it counts towards the next check.
bool is_too_long(double work, Index longest) {
  if (work > longest_call && longest >= 32) return true;
  if (work > 1e3) check_interrupt_after(work);
  return false;
}

}  // namespace

template <class T>
void multiply_add(Operand<T> a, Operand<T> b, View<T> c, Lookahead* ahead) {
  const Index shortest = std::min({c.rows, c.cols, a.cols});
  if (shortest == 0) return;
  const Index longest = std::max({c.rows, c.cols, a.cols});
  if (is_too_long(2.0 * c.rows * c.cols * a.cols, longest)) {
    for (const Range half : halves(longest)) {
      if (longest == c.cols)
        multiply_add<T>(a, b.col_block(half), c.col_block(half), ahead);
      else if (longest == c.rows)
        multiply_add<T>(a.row_block(half), b, c.row_block(half), ahead);
      else
        multiply_add<T>(a.col_block(half), b.row_block(half), c, ahead);
    }
    return;
  }
  if (shortest < min_blas_dimension()) return run_kernel(a, b, c, false, ahead);
  if (c.order() == Order::column_major) return lapack::gemm(a, b, c);
  lapack::gemm(b.transposed(), a.transposed(), c.transposed());
}

template <class T>
void add_outer_square(Operand<T> a, View<T> c, Lookahead* ahead) {
  // With wide vectors the kernel, which packs nothing, beats BLAS until A outgrows the caches.
  const Index min_blas_order = kernels::active().vector_bytes >= 32 ? 3000 : min_blas_dimension();
  const Index longest = std::max(a.rows, a.cols);
  if (!is_too_long(1.0 * a.rows * a.rows * a.cols, longest)) {
    if (c.rows < min_blas_order) return run_kernel(a, a.transposed(), c, true, ahead);
    return lapack::syrk(a, c);
  }
  const auto [first, second] = halves(longest);
  for (const Range half : {first, second}) {
    if (longest == a.cols)
      add_outer_square<T>(a.col_block(half), c, ahead);
    else
      add_outer_square<T>(a.row_block(half), c.block(half, half), ahead);
  }
  if (longest == a.cols) return;
  const View<const T> lower = a.row_block(second), upper = a.row_block(first);
  if (c.rows < min_blas_order)
    return multiply_add<T>(lower, upper.transposed(), c.block(second, first));
  for_each_piece(first, 1024, [&](Range cols) {
    lapack::gemm(lower, a.row_block(cols).transposed(), c.block(second, cols));
    check_interrupt();
  });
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
