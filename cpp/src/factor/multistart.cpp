#include "factor/multistart.hpp"

#include <cmath>

#include "linalg/orthonormalize.hpp"

namespace loadstone {
namespace {

constexpr int fewest_restarts = 10;
constexpr Index most_variables = 200;
constexpr double tie_tolerance = 1e-8;

/// Returns the most further starts to try after this first minimum.
///
/// Where every factor is well determined, P∘P is close to the Hessian, and the search ends inside
/// its bounds after a few steps. Otherwise there are often several minima.
Index restart_limit(const Minimum& first, const ReducedSpectrum& spectrum,
                    const FitFunction& function, Convention convention) {
  if (spectrum.factors() == 1 || spectrum.single_start) return 0;
  // R and SPSS take one start, so only a Heywood case departs from that. So does a large matrix.
  if (convention != Convention::none || spectrum.size() > most_variables)
    return first.reached_bound() && spectrum.exact() ? fewest_restarts : 0;
  if (!first.reached_bound() && first.steps <= function.few_steps) return 0;
  return std::min<Index>(50, fewest_restarts * most_variables / spectrum.size());
}

/// Says whether the starts have probably found every minimum. After n starts have found w, the
/// expected number is w·(n − 1)/(n − w − 2) (Boender and Rinnooy Kan, 1987).
bool found_all(double starts, double minima) {
  return starts > minima + 2 && minima * (starts - 1) / (starts - minima - 2) < minima + 0.5;
}

/// Draws uniquenesses, five times in each of three ways in turn. A uniqueness is at most 1 − SMC,
/// which is the first start. Near a singular matrix that bound is almost 0, so the second way
/// ranges over all of (0, 1). The third favours small values, to find other Heywood cases.
Vector random_start(const Vector& first, int restart, Random& random) {
  Vector start(first.size());
  fill_uniform({start.data(), std::ssize(start), 1}, random);
  const int way = restart / 5 % 3;
  for (std::size_t i = 0; i < start.size(); ++i)
    start[i] = way == 0 ? first[i] * (0.6 + 0.23 * start[i])
                        : std::pow(0.5 + 0.28 * start[i], way == 1 ? 1 : 3);
  return start;
}

}  // namespace

Minimum best_minimum(ReducedSpectrum& spectrum, const FitFunction& function, const Vector& start,
                     double lower_bound, const FactorOptions& options,
                     const std::function<void(Minimum&)>& constrain) {
  const Vector lower_bounds(start.size(), lower_bound);
  const auto search_from = [&](Vector psi) {
    for (double& x : psi) x = function.parameter_of(std::max(x, 1e-3));
    return minimize(spectrum, function, std::move(psi), lower_bounds, step_limit(options));
  };
  Minimum best = search_from(start);
  const Index restarts = restart_limit(best, spectrum, function, options.convention);
  Vector minima{best.point.value};
  if (constrain) constrain(best);

  Random random(options.seed);
  for (int restart = 0; restart < restarts; ++restart) {
    if (restart >= fewest_restarts && found_all(restart + 1, minima.size())) break;
    Minimum candidate = search_from(random_start(start, restart, random));
    const double value = candidate.point.value;
    const auto is_same = [&](double known) { return std::abs(value - known) <= tie_tolerance; };
    if (!candidate.converged || std::ranges::any_of(minima, is_same)) continue;
    minima.push_back(value);
    const auto is_better = [&] {
      return candidate.converged && candidate.point.value < best.point.value - tie_tolerance;
    };
    if (constrain && is_better()) constrain(candidate);
    if (is_better()) best = std::move(candidate);
  }
  return best;
}

}  // namespace loadstone
