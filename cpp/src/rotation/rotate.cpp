// A rotation from start to finish: normalise, take the best of several starts, and arrange.
#include "rotation/rotate.hpp"

#include <atomic>
#include <cmath>

#include "data/checks.hpp"
#include "data/memory.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/random.hpp"
#include "linalg/small.hpp"
#include "parallel/parallel_for.hpp"
#include "rotation/classic.hpp"

namespace loadstone {
namespace {

void check_parameter(RotationMethod method, double value) {
  if (!std::isfinite(value)) throw InputError("the rotation's parameter must be finite");
  if (method == RotationMethod::promax && value <= 1)
    throw InputError("promax's power must be above 1");
  if (method == RotationMethod::geomin && value <= 0)
    throw InputError("geomin's ε must be above 0");
  if (method == RotationMethod::crawford_ferguson && (value < 0 || value > 1))
    throw InputError("Crawford and Ferguson's κ must be from 0 to 1");
}

void check_target(View<const double> target, Index p, Index k) {
  check_shape(target);
  if (target.rows != p || target.cols != k)
    throw InputError(message("the target must have the loadings' shape, ", p, " × ", k));
  bool some_fixed = false, some_infinite = false;
  for (Index j = 0; j < k; ++j)
    for (Index i = 0; i < p; ++i)
      some_fixed |= !std::isnan(target(i, j)), some_infinite |= std::isinf(target(i, j));
  if (!some_fixed || some_infinite)
    throw InputError("the target must have some cells that are not NaN, and none infinite");
}

void check(View<const double> loadings, const RotationOptions& options) {
  check_shape(loadings);
  if (loadings.rows == 0 || loadings.cols == 0) throw InputError("the loadings are empty");
  if (loadings.rows < loadings.cols)
    throw InputError("the loadings have more factors (columns) than variables (rows)");
  require_memory(64.0 * loadings.rows * loadings.cols, "take fewer factors", "rotating ",
                 loadings.rows * loadings.cols, " loadings");
  const double size = std::sqrt(inner_product(loadings, loadings));
  if (!(size > 1e-50 && size < 1e50))
    throw InputError("the loadings must be finite, not all zero, and of a size within 1e±50");
  if (options.starts < 1) throw InputError("at least one start is needed");
  check_parameter(options.method, options.parameter);
  if (options.method == RotationMethod::target)
    check_target(options.target, loadings.rows, loadings.cols);
}

/// Each start has a random stream of its own, so that the workers' number does not matter.
LocalOptimum from_start(GradientProjection& optimizer, Index k, std::uint64_t seed, int start,
                        const std::atomic<bool>& abandoned) {
  Random random(seed, start);
  Matrix<double> t = identity(k);
  const std::span entries(t.view().data, k * k);
  if (start > 0) random.fill_normal(entries);  // orthonormalised, it is a uniform rotation
  LocalOptimum found = optimizer.minimize(t.view(), abandoned);
  if (start > 0 || found.steps > 0) return found;
  // Symmetric loadings can make the identity a maximum, where the gradient vanishes too.
  random.fill_normal(entries);
  for (Index j = 0; j < k; ++j) t(j, j) += 100;
  LocalOptimum nudged = optimizer.minimize(t.view(), abandoned);
  return std::move(nudged.value < found.value - 1e-9 * found.magnitude ? nudged : found);
}

LocalOptimum best_of_starts(View<const double> a, const Criterion& criterion, bool orthogonal,
                            const RotationOptions& options, int& starts_at_best) {
  const double cost_of_start = 50 * (8.0 * a.rows * a.cols * (a.cols + 10) + 1e5);
  LocalOptimum best;
  Vector values;
  double margin = 0;
  // In batches, so that many starts do not each keep a matrix.
  for_each_piece({0, options.starts}, 256, [&](Range batch) {
    std::vector<LocalOptimum> found(batch.size());
    std::atomic<Index> next = 0;
    std::atomic<bool> abandoned = false;
    parallel_for(workers_for(batch.size() * cost_of_start, batch.size(), options.threads),
                 [&](int) {
                   try {
                     GradientProjection optimizer(a, criterion, orthogonal);
                     for (Index i; !abandoned && (i = next++) < batch.size();)
                       found[i] = from_start(optimizer, a.cols, options.seed,
                                             static_cast<int>(batch.begin + i), abandoned);
                   } catch (...) {  // such as Ctrl-C, which only the caller's thread sees
                     abandoned = true;
                     throw;
                   }
                 });
    for (LocalOptimum& other : found) {
      const bool first = values.empty();
      if (first) margin = 1e-8 * other.magnitude;
      values.push_back(other.value);
      if (first ||
          (other.converged == best.converged ? other.value < best.value - margin : other.converged))
        best = std::move(other);
    }
  });
  starts_at_best = static_cast<int>(std::ranges::count_if(
      values, [&](double value) { return std::abs(value - best.value) <= margin; }));
  return best;
}

/// Φ = (MᵀM)⁻¹ = M⁻¹·M⁻ᵀ, because A·Aᵀ = L·Φ·Lᵀ.
Matrix<double> factor_correlations(View<const double> matrix) {
  Matrix<double> spare = Matrix<double>::copy_of(matrix), inverse(matrix.rows, matrix.rows);
  const bool invertible = invert(spare.view(), inverse.view());
  Matrix<double> phi = multiply(inverse.view(), inverse.view().transposed());
  // M's columns have squared lengths 1/(1 − R²), of each factor on the others.
  if (!invertible || !(inner_product(matrix, matrix) < 1e8))
    throw InputError(
        "the factors collapse into one another under this rotation; try another method, fewer "
        "factors, or standardised variables");
  for (Index j = 0; j < matrix.rows; ++j) phi(j, j) = 1;
  mirror_lower_triangle(phi.view());
  return phi;
}

}  // namespace

Criterion criterion_of(const RotationOptions& options) {
  switch (options.method) {
    case RotationMethod::varimax:
    case RotationMethod::promax:
      return varimax_criterion();
    case RotationMethod::crawford_ferguson:
      return crawford_ferguson_criterion(options.parameter);
    case RotationMethod::oblimin:
      return oblimin_criterion(options.parameter);
    case RotationMethod::geomin:
      return geomin_criterion(options.parameter);
    case RotationMethod::bifactor:
      return bifactor_criterion();
    case RotationMethod::target:
      return target_criterion(options.target);
  }
  throw InputError("unknown rotation method");
}

Rotation rotate(View<const double> given, const RotationOptions& options) {
  check(given, options);
  const SerialBlas serial;
  const Index p = given.rows, k = given.cols;
  auto loadings = Matrix<double>::aligned(p, k);
  copy(given, loadings.view());
  const Matrix<double> normalized =
      options.normalize ? with_unit_rows(loadings.view()) : Matrix<double>();
  const View<const double> a =
      options.normalize ? normalized.view() : std::as_const(loadings).view();

  RotationOptions settings = options;
  Matrix<double> target;
  if (options.method == RotationMethod::target && options.normalize) {
    target = Matrix<double>::copy_of(options.target);  // it is scaled with the loadings
    Vector factors = column_norms(loadings.view().transposed());
    for (double& factor : factors) factor = factor > 0 ? 1 / factor : 0;
    scale_columns(target.view().transposed(), factors);
    settings.target = target.view();
  }

  const bool is_promax = options.method == RotationMethod::promax;
  const bool by_varimax = is_promax || options.method == RotationMethod::varimax;
  Rotation result;
  LocalOptimum best =
      by_varimax && options.varimax_as_r
          ? varimax_as_r(a)
          : best_of_starts(a, criterion_of(settings), by_varimax || options.orthogonal, options,
                           result.starts_at_best);
  result.criterion = by_varimax ? -4 * best.value / p : best.value;
  result.converged = best.converged;
  result.matrix = std::move(best.matrix);
  const auto rotated = [&] { return multiply(loadings.view(), result.matrix.view()); };
  const auto then = [&](const Matrix<double>& step) {
    result.matrix = multiply(result.matrix.view(), step.view());
  };
  if (is_promax) then(promax(rotated().view(), options.parameter, options.promax_variant));

  const bool oblique = is_promax || !(by_varimax || options.orthogonal);
  const auto phi = [&](bool wanted) {
    return oblique && wanted ? factor_correlations(result.matrix.view()) : identity(k);
  };
  if (options.method != RotationMethod::target)
    then(sort_and_reflect(rotated().view(), phi(!options.sort_by_pattern).view(),
                          options.method == RotationMethod::bifactor ? 1 : 0));
  result.loadings = rotated();
  result.factor_correlations = phi(true);
  return result;
}

}  // namespace loadstone
