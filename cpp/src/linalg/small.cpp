#include "linalg/small.hpp"

#include <cmath>

#include "linalg/multiply.hpp"

namespace loadstone {

void set_identity(View<double> a) {
  set_zero(a);
  for (Index j = 0; j < a.cols; ++j) a(j, j) = 1;
}

Matrix<double> identity(Index size) {
  Matrix<double> matrix(size, size);
  set_identity(matrix.view());
  return matrix;
}

double inner_product(View<const double> a, View<const double> b) {
  double sum = 0;
  if (a.rows >= 64 && a.row_stride == 1 && b.row_stride == 1) {  // Long columns suit the kernel.
    for (Index j = 0; j < a.cols; ++j)
      multiply_add(a.col_block({j, j + 1}).transposed(), b.col_block({j, j + 1}),
                   View<double>{&sum, 1, 1, 0, 0});
    return sum;
  }
  for (Index j = 0; j < a.cols; ++j) {
    double column = 0;
    for (Index i = 0; i < a.rows; ++i) column += a(i, j) * b(i, j);
    sum += column;
  }
  return sum;
}

// This is Gauss-Jordan elimination by columns, with partial pivoting.
bool invert(View<double> a, View<double> inverse) {
  const Index k = a.rows;
  const double negligible = 1e-14 * std::sqrt(inner_product(a, a));
  set_identity(inverse);
  for (Index j = 0; j < k; ++j) {
    Index pivot = j;
    for (Index l = j + 1; l < k; ++l)
      if (std::abs(a(j, l)) > std::abs(a(j, pivot))) pivot = l;
    if (!(std::abs(a(j, pivot)) > negligible)) return false;
    const double scale = 1 / a(j, pivot);
    for (View<double> m : {a, inverse}) {
      for (Index i = 0; i < k; ++i) {
        std::swap(m(i, j), m(i, pivot));
        m(i, j) *= scale;
      }
    }
    for (Index l = 0; l < k; ++l) {
      if (l == j) continue;
      const double factor = a(j, l);
      for (Index i = j; i < k; ++i) a(i, l) -= factor * a(i, j);
      for (Index i = 0; i < k; ++i) inverse(i, l) -= factor * inverse(i, j);
    }
  }
  return true;
}

}  // namespace loadstone
