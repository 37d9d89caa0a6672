#pragma once

#include <cmath>
#include <numbers>

namespace loadstone {

inline double normal_density(double x) {
  return std::exp(-x * x / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

inline double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

/// Uses Newton's method on ln Φ, which is concave, so that it converges from any start.
inline double normal_quantile(double p) {
  if (p > 0.5) return -normal_quantile(1 - p);
  double x = 0;
  for (int step = 0; step < 50; ++step) {
    const double cdf = normal_cdf(x), change = std::log(p / cdf) * cdf / normal_density(x);
    x += change;
    if (std::abs(change) < 1e-14) break;
  }
  return x;
}

}  // namespace loadstone
