#include "resampling/margin.hpp"

#include <cmath>

#include "correlation/normal.hpp"
#include "correlation/polychoric.hpp"

namespace loadstone {
namespace {

/// The table covers ±5.12 in steps of 0.005.
constexpr int table_size = 2048;
constexpr float steps_per_unit = 200;

/// Scores that keep this share of the latent variance are treated as the latent values.
constexpr double continuous_share = 0.998;

}  // namespace

Margin::Margin(const Vector& thresholds) {
  const Index last = std::ssize(thresholds);
  hermite_[0] = 1;
  if (last == 0) return;
  double variance = 0, cdf = 0, density = 0;
  for (Index level = 0; level <= last; ++level) {
    const double next_cdf = level < last ? normal_cdf(thresholds[level]) : 1;
    const double next_density = level < last ? normal_density(thresholds[level]) : 0;
    const double share = next_cdf - std::exchange(cdf, next_cdf);
    const double moment = std::exchange(density, next_density) - next_density;
    scores_.push_back(share > 0 ? moment / share : 0);
    variance += moment * scores_.back();
  }
  for (double& score : scores_) score /= std::sqrt(variance);
  if (variance > continuous_share) return;

  for (Index at = 0, level = 0; at < table_size; ++at) {
    while (level < last && thresholds[level] < (at + 0.5 - table_size / 2) / steps_per_unit)
      ++level;
    table_.push_back(static_cast<float>(scores_[level]));
  }
  // A step of height h at τ adds h·φ(τ)·Heₘ₋₁(τ)/√m! to coefficient m.
  hermite_[0] = 0;
  for (Index level = 0; level < last; ++level) {
    const double at = thresholds[level];
    double term = (scores_[level + 1] - scores_[level]) * normal_density(at), previous = 0;
    for (int m = 1; m <= std::ssize(hermite_); ++m) {
      hermite_[m - 1] += term / std::sqrt(m);
      previous = std::exchange(term, (at * term - std::sqrt(m - 1) * previous) / std::sqrt(m));
    }
  }
}

void Margin::apply(std::span<float> values) const {
  if (table_.empty()) return;
  for (float& x : values)
    x = table_[std::clamp(static_cast<int>(x * steps_per_unit + table_size / 2), 0,
                          table_size - 1)];
}

// By Mehler's formula, the correlation is Σ aₘ·bₘ·ρᵐ.
double score_correlation(const Margin& x, const Margin& y, double latent) {
  if (x.table_.empty() || y.table_.empty()) return x.hermite_[0] * y.hermite_[0] * latent;
  double sum = 0;
  for (Index m = std::ssize(x.hermite_); m-- > 0;)
    sum = (sum + x.hermite_[m] * y.hermite_[m]) * latent;
  return sum;
}

double latent_correlation(const Margin& x, const Margin& y, double of_scores) {
  if (x.table_.empty() || y.table_.empty())
    return std::clamp(of_scores / (x.hermite_[0] * y.hermite_[0]), -1.0, 1.0);
  double low = -1, high = 1;
  for (int step = 0; step < 22; ++step) {
    const double middle = (low + high) / 2;
    (score_correlation(x, y, middle) < of_scores ? low : high) = middle;
  }
  return (low + high) / 2;
}

std::vector<Margin> to_normal_scores(View<double> columns) {
  std::vector<Margin> margins;
  for (Index j = 0; j < columns.cols; ++j) {
    const Levels levels = std::move(levels_of_columns(columns.col_block({j, j + 1}), 1)[0]);
    const Vector& of_level =
        margins.emplace_back(levels.size() > 1 ? thresholds_of(levels) : Vector()).scores();
    for (Index i = 0; i < columns.rows; ++i)
      if (levels.codes[i] < std::ssize(of_level)) columns(i, j) = of_level[levels.codes[i]];
  }
  return margins;
}

}  // namespace loadstone
