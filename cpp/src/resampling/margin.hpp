// An observed variable is modelled as an increasing function of a standard normal one.
#pragma once

#include <array>
#include <span>

#include "loadstone/matrix.hpp"

namespace loadstone {

/// A margin maps the latent value to the normal score of its level, which is the mean of the latent
/// values in that level. Scores are scaled to a variance of 1.
class Margin {
 public:
  /// The levels lie between ascending thresholds. With none, the variable is continuous.
  explicit Margin(const Vector& thresholds);

  /// This is each level's score.
  const Vector& scores() const { return scores_; }

  /// This is the correlation of the scores with the latent values.
  double slope() const { return hermite_[0]; }

  /// Replaces latent values by their scores.
  void apply(std::span<float> values) const;

  /// Returns the correlation of two variables' scores, given that of their latent values.
  friend double score_correlation(const Margin& x, const Margin& y, double latent);

  /// This is the inverse of `score_correlation`.
  friend double latent_correlation(const Margin& x, const Margin& y, double of_scores);

 private:
  Vector scores_;
  std::vector<float> table_;          // the score on a grid; empty if ties are negligible
  std::array<double, 40> hermite_{};  // the score's coefficients on Heₘ/√m!, from m = 1
};

/// Replaces each column's observed values by their normal scores, and returns the margins.
std::vector<Margin> to_normal_scores(View<double> columns);

}  // namespace loadstone
