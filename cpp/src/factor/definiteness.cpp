#include "factor/definiteness.hpp"

#include <cmath>

#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace loadstone {
namespace {

/// A variable is linearly dependent on the others if its 1 − R² on them is below this.
constexpr double pivot_tolerance = 1e-11;

/// Smooths as psych does: eigenvalues under 1e-12 become 1e-10, and the diagonal is rescaled to 1.
Matrix<double> smoothed(Eigenpairs pairs) {
  for (double& value : pairs.values) value = std::sqrt(value < 1e-12 ? 1e-10 : value);
  const View<double> root = pairs.vectors.view();
  scale_columns(root, pairs.values);
  Vector inverse_norms = column_norms(root.transposed());
  for (double& factor : inverse_norms) factor = 1 / factor;
  scale_columns(root.transposed(), inverse_norms);
  Matrix<double> matrix = multiply(root, root.transposed());
  mirror_lower_triangle(matrix.view());
  for (Index j = 0; j < root.rows; ++j) matrix(j, j) = 1;
  return matrix;
}

}  // namespace

Definiteness check_definiteness(View<const double> r, int threads) {
  const Index p = r.rows;
  Definiteness result;
  auto work = Matrix<double>::copy_of(r);
  bool definite = lapack::cholesky(work.view());
  for (Index j = 0; j < p && definite; ++j) definite = work(j, j) * work(j, j) > pivot_tolerance;
  if (definite) {
    result.cholesky = std::move(work);
    return result;
  }

  copy(r, work.view());
  Eigenpairs pairs = symmetric_eigen(work.view(), p, 0, threads);
  if (pairs.values.back() < -1e-8) {
    result.smoothed = smoothed(std::move(pairs));
    return result;
  }
  Index rank = p - 1;
  while (pairs.values[rank - 1] <= pivot_tolerance) --rank;
  const Vector null_space_norms =
      column_norms(pairs.vectors.view().col_block({rank, p}).transposed());
  for (Index i = 0; i < p; ++i)
    if (null_space_norms[i] > 1e-5) result.dependent.push_back(i);
  return result;
}

}  // namespace loadstone
