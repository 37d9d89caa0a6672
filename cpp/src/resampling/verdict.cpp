#include "resampling/verdict.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace loadstone {
namespace {

/// Quantiles at ascending levels, interpolated between order statistics (R's type 7).
std::array<double, 3> quantiles(Vector& values, const std::array<double, 3>& levels) {
  std::array<double, 3> found;
  auto unsorted = values.begin();
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const double position = std::clamp(levels[i], 0.0, 1.0) * (values.size() - 1);
    const auto below = values.begin() + static_cast<Index>(position);
    std::nth_element(std::exchange(unsorted, below), below, values.end());
    const double above =
        below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
    found[i] = std::lerp(*below, above, position - std::floor(position));
  }
  return found;
}

}  // namespace

ParallelAnalysis verdict(Vector observed, View<const double> simulated, double quantile,
                         double rounding) {
  // The verdict's limits: the draws' quantile has a standard error of √(q·(1 − q)/draws).
  const double error = 2 * std::sqrt(quantile * (1 - quantile) / simulated.cols);
  ParallelAnalysis found;
  Vector draws(simulated.cols);
  for (Index rank = 0; rank < simulated.rows; ++rank) {
    for (Index draw = 0; draw < simulated.cols; ++draw) draws[draw] = simulated(rank, draw);
    found.means.push_back(std::reduce(draws.begin(), draws.end()) / simulated.cols);
    const auto [low, middle, high] =
        quantiles(draws, {quantile - error, quantile, quantile + error});
    found.thresholds.push_back(middle);
    const auto extend = [&](Index& run, double threshold) {
      if (run == rank && observed[rank] > threshold + rounding * std::abs(threshold)) ++run;
    };
    extend(found.retained, middle);
    extend(found.least_plausible, high);
    extend(found.most_plausible, low);
  }
  found.observed = std::move(observed);
  return found;
}

}  // namespace loadstone
