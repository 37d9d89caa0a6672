// Eigenpairs of A·Aᵀ formed in full: the covariance route for tall data, the Gram route for wide.
// Where forming it is the main cost, it is formed in float32 at twice the speed, and corrected.
#include <cmath>
#include <numeric>

#include "linalg/eigenvalues.hpp"
#include "linalg/multiply.hpp"
#include "linalg/symmetric_eigen.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/gram.hpp"
#include "pca/gram_correction.hpp"
#include "pca/routes.hpp"
#include "pca/small_eigenvalues.hpp"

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

/// How much of an eigenvalue's error comes from the largest one, in a matrix of precision T.
template <class T>
constexpr double share_of_largest = std::is_same_v<T, float> ? 1e-7 : symmetric_eigen_rounding;

/// How many of the first `count` eigenvalues a matrix formed in precision T gives as promised.
template <class T>
Index resolved(const Cloud& cloud, const Vector& diagonal, const Eigenpairs& pairs, Index count) {
  const double relative = Tolerance::of(cloud.source()).relative,
               drift = gram_error_bound<T>(cloud);
  const double largest_diagonal = *std::max_element(diagonal.begin(), diagonal.end());
  for (Index j = 0; j < count; ++j) {
    const double allowed = relative * pairs.values[j] - share_of_largest<T> * pairs.values[0];
    if (drift * largest_diagonal <= allowed) continue;
    // Entry (i, l) errs by up to drift·√(G_ii·G_ll), which moves λ by about drift·Σ v_i²·G_ii.
    double exposure = 0;
    for (Index i = 0; i < std::ssize(diagonal); ++i)
      exposure += pairs.vectors(i, j) * pairs.vectors(i, j) * diagonal[i];
    if (drift * exposure > allowed) return j;
  }
  return count;
}

/// Many components reach down to eigenvalues that float32 may lose.
bool wants_many(const Cloud& cloud, const Request& request) {
  return 4 * (request.count + 1) > cloud.dimension();
}

constexpr Index sampled_per_dimension = 4;

/// Guesses from the first points whether float32 will resolve the wanted eigenvalues.
bool sample_is_resolved(const Cloud& cloud, const Request& request) {
  const Index m = cloud.dimension();
  auto matrix = Matrix<float>::aligned(m, m);
  set_zero(matrix.view());
  Cloud::Reader<float> reader(cloud);
  for_each_piece({0, std::min(sampled_per_dimension * m, cloud.count())}, 256, [&](Range points) {
    add_outer_square<float>(reader.read({0, m}, points, Order::column_major), matrix.view());
  });
  Eigenvalues<float> eigenvalues;
  const std::span<const float> values = eigenvalues(matrix.view());
  const double error =
      gram_error_bound<float>(cloud) * std::reduce(values.begin(), values.end()) / m +
      share_of_largest<float> * values[0];
  // A sample of this size shrinks the least eigenvalue by up to (1 − ½)².
  return error < 2 * Tolerance::of(cloud.source()).relative * values[request.count - 1];
}

double cost_in_double(const Cloud& cloud, const Request& request) {
  return gram_cost<double>(cloud) + symmetric_eigen_cost(cloud.dimension(), request.count);
}

/// Infinite where float32 is not worth a try.
double cost_in_float(const Cloud& cloud, const Request& request) {
  const Index m = cloud.dimension();
  const bool single = cloud.source().single_precision(), many = wants_many(cloud, request);
  // It needs a second matrix, and a correction is as dear as its vectors are many.
  if (64.0 * m * m > cloud.bytes() || (many && (!single || request.target_sum > 0)))
    return HUGE_VAL;
  const double solve = symmetric_eigen_cost(m, request.count);
  const double check = many     ? (sampled_per_dimension * m + 2000.0) * m * m
                       : single ? 0
                                : correction_cost(cloud, request.count) + solve;
  return 1.1 * (gram_cost<float>(cloud) + check) + (many ? 1 : 1.1) * solve;
}

std::optional<Decomposition> in_float(const Cloud& cloud, const Request& request) {
  const bool many = wants_many(cloud, request);
  if (many && !sample_is_resolved(cloud, request)) return {};
  Matrix<double> matrix = gram<float>(cloud, request.threads);
  Eigenpairs pairs = pairs_to_correct(matrix.view(), request);
  double residual = gram_error_bound<float>(cloud) * pairs.values[0];
  const Index k = request.count;
  if (resolved<float>(cloud, diagonal_of(matrix.view()), pairs, k) < k) {
    if (many) return {};
    const std::optional<double> corrected = correct_gram(cloud, request, matrix.view(), pairs);
    if (!corrected || resolved<double>(cloud, diagonal_of(matrix.view()), pairs, k) < k) return {};
    residual = *corrected;
  }
  pairs.keep(k);
  if (!worth_keeping(matrix.rows())) matrix = {};
  return Decomposition{std::move(pairs), cloud.points(), name_of(cloud), residual, 0,
                       std::move(matrix)};
}

std::optional<Decomposition> in_double(const Cloud& cloud, const Request& request) {
  Matrix<double> matrix = gram<double>(cloud, request.threads);
  const Vector diagonal = diagonal_of(matrix.view());
  auto kept =
      worth_keeping(matrix.rows()) ? Matrix<double>::copy_of(matrix.view()) : Matrix<double>();
  const Index m = matrix.rows(), k = request.count;
  // Refining the small eigenvalues takes all the vectors, and the last few cost little.
  Eigenpairs pairs =
      symmetric_eigen(matrix.view(), 4 * k > 3 * m ? m : k, request.seed, request.threads);
  const double largest = pairs.values[0];
  const Index wanted = std::min({request.count_to_target(pairs.values), k, request.rank_limit});
  const Index sound = resolved<double>(cloud, diagonal, pairs, wanted);
  if (sound < wanted) {
    // A variable in tiny units has an eigenvalue that only QR can tell from zero.
    const auto is_tiny = [&](double squares) { return squares > 0 && squares < 1e-18 * largest; };
    if (pairs.count() < m || sound == 0 || std::ranges::any_of(diagonal, is_tiny) ||
        !refine_small_eigenvalues(cloud, sound, qr_route_cost(cloud), request.threads, pairs))
      return {};
  }
  pairs.keep(k);
  request.trim(pairs);
  return Decomposition{std::move(pairs),
                       cloud.points(),
                       name_of(cloud),
                       symmetric_eigen_rounding * largest,
                       sound < wanted ? refinement_noise * largest : 0,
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
