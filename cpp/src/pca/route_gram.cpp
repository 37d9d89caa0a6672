// Eigenpairs of A·Aᵀ formed in full: the covariance route for tall data, the Gram route for wide.
// Where forming it is the main cost, it is formed in float32 at twice the speed, and corrected.
#include <cmath>

#include "linalg/symmetric_eigen.hpp"
#include "passes/gram.hpp"
#include "pca/gram_accuracy.hpp"
#include "pca/gram_correction.hpp"
#include "pca/routes.hpp"

namespace loadstone {
namespace {

Solver solver_of(const Cloud& cloud) {
  return cloud.points() == Points::rows ? Solver::covariance : Solver::gram;
}

Vector diagonal_of(View<const double> matrix) {
  Vector diagonal(matrix.rows);
  for (Index i = 0; i < matrix.rows; ++i) diagonal[i] = matrix(i, i);
  return diagonal;
}

double cost_in_double(const Cloud& cloud, const Request& request) {
  return gram_cost<double>(cloud) + symmetric_eigen_cost(cloud.dimension(), request.count);
}

/// With few components, a float32 result is corrected if it needs that. With many, a correction
/// would cost too much, so a sample first shows whether float32 is likely to do without one.
struct Float32Plan {
  double cost = HUGE_VAL;  ///< infinite if float32 is not worth trying
  bool may_correct = false;
};

Float32Plan plan_float32(const Cloud& cloud, const Request& request) {
  const Index m = cloud.dimension(), k = request.count;
  if (64.0 * m * m > cloud.bytes()) return {};  // It needs memory for a second matrix.
  const bool single = cloud.source().single_precision();
  const double form = gram_cost<float>(cloud), solve = symmetric_eigen_cost(m, k);
  if (4 * (k + 1) <= m)
    return {1.1 * (form + (single ? 0 : correction_cost(cloud, k) + solve)) + 1.1 * solve, true};
  if (!single || request.target_sum > 0) return {};
  return {1.1 * (form + (sampled_per_dimension * m + 2000.0) * m * m) + solve, false};
}

std::optional<Decomposition> in_float(const Cloud& cloud, const Request& request,
                                      bool may_correct) {
  if (!may_correct && !float32_resolves_sample(cloud, request)) return {};
  Matrix<double> matrix = gram<float>(cloud, request.threads);
  Eigenpairs pairs = pairs_to_correct(matrix.view(), request);
  double residual = gram_error_bound<float>(cloud) * pairs.values[0];
  const Index k = request.count;
  if (count_resolved<float>(cloud, diagonal_of(matrix.view()), pairs, k) < k) {
    if (!may_correct) return {};
    const std::optional<double> corrected = correct_gram(cloud, request, matrix.view(), pairs);
    if (!corrected || count_resolved<double>(cloud, diagonal_of(matrix.view()), pairs, k) < k)
      return {};
    residual = *corrected;
  }
  pairs.keep(k);
  if (!should_keep_gram(matrix.rows())) matrix = {};
  return Decomposition{std::move(pairs), cloud.points(), solver_of(cloud), residual, 0,
                       std::move(matrix)};
}

std::optional<Decomposition> in_double(const Cloud& cloud, const Request& request) {
  Matrix<double> matrix = gram<double>(cloud, request.threads);
  const Vector diagonal = diagonal_of(matrix.view());
  auto kept =
      should_keep_gram(matrix.rows()) ? Matrix<double>::copy_of(matrix.view()) : Matrix<double>();
  const Index m = matrix.rows(), k = request.count;
  // Refining the small eigenvalues takes all the vectors, and the last few cost little.
  Eigenpairs pairs =
      symmetric_eigen(matrix.view(), 4 * k > 3 * m ? m : k, request.seed, request.threads);
  const double largest = pairs.values[0];
  const Index requested = std::min({request.count_to_target(pairs.values), k, request.rank_limit});
  const Index resolved = count_resolved<double>(cloud, diagonal, pairs, requested);
  if (resolved < requested) {
    // A variable in tiny units has an eigenvalue that only QR can tell from zero.
    const auto is_tiny = [&](double squares) { return squares > 0 && squares < 1e-18 * largest; };
    if (pairs.count() < m || resolved == 0 || std::ranges::any_of(diagonal, is_tiny) ||
        !refine_small_eigenvalues(cloud, resolved, qr_route_cost(cloud), request.threads, pairs))
      return {};
  }
  pairs.keep(k);
  request.trim(pairs);
  const double residual = symmetric_eigen_rounding * largest;
  const double noise = resolved < requested ? refinement_noise * largest : 0;
  return Decomposition{std::move(pairs), cloud.points(), solver_of(cloud),
                       residual,         noise,          std::move(kept)};
}

}  // namespace

std::optional<Decomposition> by_gram_matrix(const Cloud& cloud, const Request& request) {
  if (const auto plan = plan_float32(cloud, request); plan.cost < cost_in_double(cloud, request)) {
    if (auto result = in_float(cloud, request, plan.may_correct)) return result;
  }
  return in_double(cloud, request);
}

double gram_route_cost(const Cloud& cloud, const Request& request) {
  return std::min(plan_float32(cloud, request).cost, cost_in_double(cloud, request));
}

}  // namespace loadstone
