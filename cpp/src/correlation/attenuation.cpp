// If x is an increasing function of a normal variable y, then cor(x, f) = cor(x, y)·cor(y, f) for
// any factor f that is jointly normal with y (Stein's lemma). Ranks are such a function too.
#include "correlation/attenuation.hpp"

#include <cmath>

#include "correlation/normal.hpp"
#include "correlation/spearman.hpp"

namespace loadstone {
namespace {

/// Returns the normal density g(u) = φ(Φ⁻¹(u)) at each threshold between two levels.
Vector threshold_densities(const Levels& levels) {
  Vector densities;
  double below = 0, anchor = 0, quantile = 0, density = 0;
  for (Index level = 0; level + 1 < levels.size(); ++level) {
    const double share = (below += levels.counts[level]) / levels.observed;
    // A quantile is slow to find, so close thresholds use the series with g′ = −Φ⁻¹ and g″ = −1/g.
    if (share - anchor > 0.05 * std::min(anchor, 1 - anchor))
      density = normal_density(quantile = normal_quantile(anchor = share));
    const double step = share - anchor;
    densities.push_back(density - step * (quantile + step / (2 * density)));
  }
  return densities;
}

/// Returns cor(x, y) = Σ (step in x)·φ(threshold) / sd(x), where x takes a score for each level.
double correlation_with_normal(const Levels& levels, Vector scores, const Vector& densities) {
  const double lowest = scores.front(), range = scores.back() - lowest;
  double mean = 0, variance = 0, covariance = 0;
  for (Index level = 0; level < levels.size(); ++level) {
    scores[level] = (scores[level] - lowest) / range;
    mean += levels.counts[level] * scores[level] / levels.observed;
  }
  for (Index level = 0; level < levels.size(); ++level) {
    const double deviation = scores[level] - mean;
    variance += levels.counts[level] * deviation * deviation / levels.observed;
    if (level > 0) covariance += (scores[level] - scores[level - 1]) * densities[level - 1];
  }
  return covariance / std::sqrt(variance);
}

}  // namespace

Vector attenuations(const std::vector<Levels>& levels, const std::vector<Vector>& thresholds) {
  const bool of_ranks = thresholds.empty();
  Vector ratios(levels.size(), 1.0);
  for (Index j = 0; j < std::ssize(levels); ++j) {
    if (!of_ranks && thresholds[j].empty()) continue;
    const Vector densities = threshold_densities(levels[j]);
    ratios[j] = correlation_with_normal(levels[j], levels[j].values, densities);
    if (!of_ranks) continue;
    Vector ranks = levels[j].counts;
    counts_to_ranks(ranks);
    ratios[j] /= correlation_with_normal(levels[j], std::move(ranks), densities);
  }
  return ratios;
}

}  // namespace loadstone
