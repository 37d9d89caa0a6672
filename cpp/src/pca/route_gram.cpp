// Eigenpairs of A·Aᵀ formed in full: the covariance route for tall data, the Gram route for wide.
// Where forming it is the main cost, it is formed in float32 at twice the speed, and corrected.
#include <cmath>

#include "linalg/symmetric_eigen.hpp"
#include "passes/gram.hpp"
#include "pca/gram_correction.hpp"
#include "pca/routes.hpp"

namespace loadstone {
namespace {

Solver name_of(const Cloud& cloud) {
  return cloud.points() == Points::rows ? Solver::covariance : Solver::gram;
}

Vector diagonal_of(View<const double> matrix) {
  Vector diagonal(matrix.rows);
  for (Index i = 0; i < matrix.rows; ++i) diagonal[i] = matrix(i, i);
  return diagonal;
}

/// Whether a matrix formed in precision T gives each of these eigenvalues as promised.
template <class T>
bool resolves(const Cloud& cloud, const Vector& diagonal, const Eigenpairs& pairs, Index count) {
  const double relative = Promise::of(cloud.source()).relative, drift = gram_drift<T>(cloud);
  const double of_largest = std::is_same_v<T, float> ? 1e-7 : symmetric_eigen_rounding;
  for (Index j = 0; j < count; ++j) {
    // Entry (i, l) errs by up to drift·√(G_ii·G_ll), which moves λ by about drift·Σ v_i²·G_ii.
    double exposure = 0;
    for (Index i = 0; i < std::ssize(diagonal); ++i)
      exposure += pairs.vectors(i, j) * pairs.vectors(i, j) * diagonal[i];
    if (drift * exposure + of_largest * pairs.values[0] > relative * pairs.values[j]) return false;
  }
  return true;
}

double cost_in_double(const Cloud& cloud, const Request& request) {
  return gram_cost<double>(cloud) + symmetric_eigen_cost(cloud.dimension(), request.count);
}

/// Infinite where float32 is not worth a try.
double cost_in_float(const Cloud& cloud, const Request& request) {
  const Index m = cloud.dimension();
  // Many components reach down to eigenvalues that float32 loses; it also needs a second matrix.
  if (4 * (request.count + 1) > m || 64.0 * m * m > cloud.bytes()) return HUGE_VAL;
  const double solve = symmetric_eigen_cost(m, request.count);
  const double correction =
      cloud.source().single_precision() ? 0 : correction_cost(cloud, request.count) + solve;
  return 1.1 * (gram_cost<float>(cloud) + solve + correction);
}

std::optional<Decomposition> in_float(const Cloud& cloud, const Request& request) {
  Matrix<double> matrix = gram<float>(cloud, request.threads);
  Eigenpairs pairs = pairs_to_correct(matrix.view(), request);
  double residual = gram_drift<float>(cloud) * pairs.values[0];
  if (!resolves<float>(cloud, diagonal_of(matrix.view()), pairs, request.count)) {
    const std::optional<double> corrected = correct(cloud, request, matrix.view(), pairs);
    if (!corrected || !resolves<double>(cloud, diagonal_of(matrix.view()), pairs, request.count))
      return {};
    residual = *corrected;
  }
  pairs.keep(request.count);
  if (!worth_keeping(matrix.rows())) matrix = {};
  return Decomposition{std::move(pairs), cloud.points(), name_of(cloud), residual, 0,
                       std::move(matrix)};
}

std::optional<Decomposition> in_double(const Cloud& cloud, const Request& request) {
  Matrix<double> matrix = gram<double>(cloud, request.threads);
  const Vector diagonal = diagonal_of(matrix.view());
  auto kept =
      worth_keeping(matrix.rows()) ? Matrix<double>::copy_of(matrix.view()) : Matrix<double>();
  Eigenpairs pairs = symmetric_eigen(matrix.view(), request.count, request.seed, request.threads);
  request.trim(pairs);
  if (!resolves<double>(cloud, diagonal, pairs, std::min(pairs.count(), request.rank_limit)))
    return {};
  const double residual = symmetric_eigen_rounding * pairs.values[0];
  return Decomposition{std::move(pairs), cloud.points(), name_of(cloud), residual, 0,
                       std::move(kept)};
}

}  // namespace

std::optional<Decomposition> by_gram_matrix(const Cloud& cloud, const Request& request) {
  if (cost_in_float(cloud, request) < cost_in_double(cloud, request)) {
    if (auto found = in_float(cloud, request)) return found;
  }
  return in_double(cloud, request);
}

double gram_route_cost(const Cloud& cloud, const Request& request) {
  return std::min(cost_in_float(cloud, request), cost_in_double(cloud, request));
}

}  // namespace loadstone
