#include "factor/definiteness.hpp"

#include <cmath>

#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace loadstone {
namespace {

/// A variable with less of its variance left unexplained by the others depends on them.
constexpr double least_pivot = 1e-11;

/// As psych: eigenvalues under 1e-12 become 1e-10, and the diagonal is scaled back to ones.
Matrix<double> smoothed(Eigenpairs pairs) {
  for (double& value : pairs.values) value = std::sqrt(value < 1e-12 ? 1e-10 : value);
  const View<double> root = pairs.vectors.view();
  scale_columns(root, pairs.values);
  Vector factors = column_norms(root.transposed());
  for (double& factor : factors) factor = 1 / factor;
  scale_columns(root.transposed(), factors);
  Matrix<double> matrix = multiply(root, root.transposed());
  mirror_lower_triangle(matrix.view());
  for (Index j = 0; j < root.rows; ++j) matrix(j, j) = 1;
  return matrix;
}

}  // namespace

Definiteness check_definiteness(View<const double> r, int threads) {
  const Index p = r.rows;
  Definiteness found;
  auto work = Matrix<double>::copy_of(r);
  bool definite = lapack::cholesky(work.view());
  for (Index j = 0; j < p && definite; ++j) definite = work(j, j) * work(j, j) > least_pivot;
  if (definite) {
    found.cholesky = std::move(work);
    return found;
  }

  copy(r, work.view());
  Eigenpairs pairs = symmetric_eigen(work.view(), p, 0, threads);
  if (pairs.values.back() < -1e-8) {
    found.smoothed = smoothed(std::move(pairs));
    return found;
  }
  Index rank = p - 1;
  while (pairs.values[rank - 1] <= least_pivot) --rank;
  const Vector involvement = column_norms(pairs.vectors.view().col_block({rank, p}).transposed());
  for (Index i = 0; i < p; ++i)
    if (involvement[i] > 1e-5) found.dependent.push_back(i);
  return found;
}

}  // namespace loadstone
