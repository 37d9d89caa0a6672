// Block Lanczos on the data itself takes a few passes, and stores only a few dozen vectors.
#include <cmath>

#include "linalg/lanczos.hpp"
#include "passes/cloud_operator.hpp"
#include "pca/routes.hpp"

namespace loadstone {
namespace {

template <class T>
LanczosOptions options_for(const Cloud& cloud, const Request& request, double budget) {
  constexpr bool single = std::is_same_v<T, float>;
  // The noise floor comes from float32 products, from float32 data, or else from deflation.
  return {.relative = Tolerance::of(cloud.source()).relative / 2,
          .rounding = single ? 2e-8 : 2e-15,
          .resolution = single ? 2e-3 : 1e-5,
          .noise = single                              ? 1e-10
                   : cloud.source().single_precision() ? 1e-13
                                                       : 1e-24,
          .budget = budget,
          .seed = request.seed,
          .entry_sizes = cloud.points() == Points::rows ? request.column_sd : nullptr,
          .threads = request.threads};
}

template <class T>
std::optional<Decomposition> solve_in(const Cloud& cloud, const Request& request, double budget) {
  CloudOperator<T> op(cloud, request.threads);
  const LanczosOptions options = options_for<T>(cloud, request, budget);
  std::optional<Eigenpairs> pairs = lanczos(op, request.count, options);
  if (!pairs) return {};
  const double largest = pairs->values.front();
  const double residual = options.relative * pairs->values.back() + options.rounding * largest;
  return Decomposition{std::move(*pairs), cloud.points(), Solver::lanczos, residual,
                       options.noise * largest};
}

template <class T>
double least_cost(const Cloud& cloud, const Request& request) {
  return lanczos_least_cost(CloudOperator<T>(cloud, request.threads), request.count,
                            options_for<T>(cloud, request, 0));
}

}  // namespace

double least_eigenvalue_beside_means(const Cloud& cloud) {
  // Data that is centred before its products has no such error.
  if (!DeferredStandardization::of<float>(cloud)) return 0;
  const Standardization& z = cloud.standardization();
  double squares = 0;
  for (std::size_t j = 0; j < z.center.size(); ++j)
    squares += std::pow((z.offset[j] - z.center[j] * z.multiplier[j]) * cloud.factor(), 2);
  // On discrete data, whose roundings do not cancel, λ errs by up to about this·‖means‖·√λ. The
  // sums of a storage's own passes can be longer than those of dense blocks.
  const double rounding = cloud.source().storage_passes() ? 2.5e-7 : 2.5e-8;
  const double allowed = Tolerance::of(cloud.source()).relative / 2;
  return squares * cloud.source().rows() * std::pow(rounding / allowed, 2);
}

std::optional<Decomposition> by_lanczos(const Cloud& cloud, const Request& request, double budget) {
  if (cloud.source().single_precision()) {
    auto result = solve_in<float>(cloud, request, budget);
    if (!result) return {};
    const Vector& values = result->pairs.values;
    if (values.back() >= least_float32_eigenvalue_ratio * values.front() &&
        values.back() >= least_eigenvalue_beside_means(cloud))
      return result;
  }
  return solve_in<double>(cloud, request, budget);
}

double lanczos_route_least_cost(const Cloud& cloud, const Request& request) {
  return cloud.source().single_precision() ? least_cost<float>(cloud, request)
                                           : least_cost<double>(cloud, request);
}

}  // namespace loadstone
