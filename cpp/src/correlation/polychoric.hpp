// Correlations of the normal variables behind ordinal items, by Olsson's two steps: thresholds from
// each item's own margin, then the likelihood of each pair's table.
#pragma once

#include "correlation/levels.hpp"

namespace loadstone {

/// A table with an empty corner can have its maximum at ±1. Estimates stop here.
inline constexpr double largest_latent_correlation = 0.9999;

/// The normal quantiles of an item's cumulative shares.
Vector thresholds_of(const Levels& item);

/// It keeps its buffers from one pair to the next.
class Polychoric {
 public:
  double operator()(const Levels& x, const Vector& x_thresholds, const Levels& y,
                    const Vector& y_thresholds);

 private:
  struct Slopes {
    double first, second;
  };

  double tabulate(const Levels& x, const Levels& y);
  void integrate(double from, double to);
  double remote_probability(Index i, Index j, double angle) const;
  Slopes slopes_at(double angle);

  const Vector *h_ = nullptr, *k_ = nullptr;
  Index rows_ = 0, cols_ = 0;
  std::vector<int> tally_;
  Vector table_;
  Vector cdf_, density_, density_slope_;  // at the (rows + 1) × (cols + 1) corners of the cells
};

}  // namespace loadstone
