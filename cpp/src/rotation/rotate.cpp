// This driver normalises the loadings, keeps the best of several starts, and sorts the factors.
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
  bool any_specified = false, any_infinite = false;
  for (Index j = 0; j < k; ++j)
    for (Index i = 0; i < p; ++i)
      any_specified |= !std::isnan(target(i, j)), any_infinite |= std::isinf(target(i, j));
  if (!any_specified || any_infinite)
    throw InputError("the target must have some cells that are not NaN, and none infinite");
}

void check_input(View<const double> loadings, const RotationOptions& options) {
  check_shape(loadings);
  if (loadings.rows == 0 || loadings.cols == 0) throw InputError("the loadings are empty");
  if (loadings.rows < loadings.cols)
    throw InputError("the loadings have more factors (columns) than variables (rows)");
  require_memory(64.0 * loadings.rows * loadings.cols, "take fewer factors", "rotating ",
                 loadings.rows * loadings.cols, " loadings");
  const double norm = std::sqrt(inner_product(loadings, loadings));
  if (!(norm > 1e-50 && norm < 1e50))
    throw InputError("the loadings must be finite, not all zero, and of a size within 1e±50");
  if (options.starts < 1) throw InputError("at least one start is needed");
  check_parameter(options.method, options.parameter);
  if (options.method == RotationMethod::target)
    check_target(options.target, loadings.rows, loadings.cols);
}

/// Each start has its own random stream, so that the result does not depend on the thread count.
LocalOptimum from_start(GradientProjection& optimizer, Index k, std::uint64_t seed, int start,
                        const std::atomic<bool>& abandoned) {
  Random random(seed, start);
  Matrix<double> t = identity(k);
  const std::span entries(t.view().data, k * k);
  if (start > 0) random.fill_normal(entries);  // Orthonormalised, this is a uniform rotation.
  LocalOptimum optimum = optimizer.minimize(t.view(), abandoned);
  if (start > 0 || optimum.steps > 0) return optimum;
  // Symmetric loadings can make the identity a maximum, where the gradient vanishes too.
  random.fill_normal(entries);
  for (Index j = 0; j < k; ++j) t(j, j) += 100;
  LocalOptimum perturbed = optimizer.minimize(t.view(), abandoned);
  return std::move(perturbed.value < optimum.value - 1e-9 * optimum.magnitude ? perturbed
                                                                              : optimum);
}

LocalOptimum best_of_starts(View<const double> a, const Criterion& criterion, bool orthogonal,
                            const RotationOptions& options, int& starts_at_best) {
  const double cost_of_start = 50 * (8.0 * a.rows * a.cols * (a.cols + 10) + 1e5);
  LocalOptimum best;
  Vector values;
  double tie_tolerance = 0;
  // The starts run in batches, so that only a few of their matrices are in memory at once.
  for_each_piece({0, options.starts}, 256, [&](Range batch) {
    std::vector<LocalOptimum> optima(batch.size());
    std::atomic<Index> next = 0;
    std::atomic<bool> abandoned = false;
    parallel_for(workers_for(batch.size() * cost_of_start, batch.size(), options.threads),
                 [&](int) {
                   try {
                     GradientProjection optimizer(a, criterion, orthogonal);
                     for (Index i; !abandoned && (i = next++) < batch.size();)
                       optima[i] = from_start(optimizer, a.cols, options.seed,
                                              static_cast<int>(batch.begin + i), abandoned);
                   } catch (...) {  // Only the caller's thread sees Ctrl-C, so it tells the others.
                     abandoned = true;
                     throw;
                   }
                 });
    for (LocalOptimum& candidate : optima) {
      const bool first = values.empty();
      if (first) tie_tolerance = 1e-8 * candidate.magnitude;
      values.push_back(candidate.value);
      if (first ||
          (candidate.converged == best.converged ? candidate.value < best.value - tie_tolerance
                                                 : candidate.converged))
        best = std::move(candidate);
    }
  });
  starts_at_best = static_cast<int>(std::ranges::count_if(
      values, [&](double value) { return std::abs(value - best.value) <= tie_tolerance; }));
  return best;
}

/// Returns Φ = (MᵀM)⁻¹ = M⁻¹·M⁻ᵀ, because A·Aᵀ = L·Φ·Lᵀ.
Matrix<double> factor_correlations(View<const double> matrix) {
  Matrix<double> work = Matrix<double>::copy_of(matrix), inverse(matrix.rows, matrix.rows);
  const bool invertible = invert(work.view(), inverse.view());
  Matrix<double> phi = multiply(inverse.view(), inverse.view().transposed());
  // M's columns have squared lengths 1/(1 − R²), where R² is of one factor on the others.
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

Rotation rotate(View<const double> unrotated, const RotationOptions& options) {
  check_input(unrotated, options);
  const SerialBlas serial;
  const Index p = unrotated.rows, k = unrotated.cols;
  auto loadings = Matrix<double>::aligned(p, k);
  copy(unrotated, loadings.view());
  const Matrix<double> normalized =
      options.normalize ? with_unit_rows(loadings.view()) : Matrix<double>();
  const View<const double> a =
      options.normalize ? normalized.view() : std::as_const(loadings).view();

  RotationOptions criterion_options = options;
  Matrix<double> target;
  if (options.method == RotationMethod::target && options.normalize) {
    target = Matrix<double>::copy_of(options.target);  // It is normalised with the loadings.
    Vector inverse_norms = column_norms(loadings.view().transposed());
    for (double& factor : inverse_norms) factor = factor > 0 ? 1 / factor : 0;
    scale_columns(target.view().transposed(), inverse_norms);
    criterion_options.target = target.view();
  }

  const bool is_promax = options.method == RotationMethod::promax;
  const bool by_varimax = is_promax || options.method == RotationMethod::varimax;
  Rotation result;
  LocalOptimum best =
      by_varimax && options.varimax_as_r
          ? varimax_as_r(a)
          : best_of_starts(a, criterion_of(criterion_options), by_varimax || options.orthogonal,
                           options, result.starts_at_best);
  result.criterion = by_varimax ? -4 * best.value / p : best.value;
  result.converged = best.converged;
  result.matrix = std::move(best.matrix);
  const auto rotated = [&] { return multiply(loadings.view(), result.matrix.view()); };
  const auto compose_with = [&](const Matrix<double>& step) {
    result.matrix = multiply(result.matrix.view(), step.view());
  };
  if (is_promax && options.unsorted_oblique)
    compose_with(sort_and_reflect(rotated().view(), identity(k).view()));
  if (is_promax) compose_with(promax(rotated().view(), options.parameter, options.promax_variant));

  const bool oblique = is_promax || !(by_varimax || options.orthogonal);
  const auto phi = [&](bool wanted) {
    return oblique && wanted ? factor_correlations(result.matrix.view()) : identity(k);
  };
  if (options.method == RotationMethod::target)
    compose_with(reflect(rotated().view(), options.target));
  else if (oblique && options.unsorted_oblique)
    compose_with(reflect(rotated().view()));
  else
    compose_with(sort_and_reflect(rotated().view(), phi(!options.sort_by_pattern).view(),
                                  options.method == RotationMethod::bifactor ? 1 : 0));
  result.loadings = rotated();
  result.factor_correlations = phi(true);
  return result;
}

}  // namespace loadstone
