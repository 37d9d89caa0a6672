// Correlations of the normal variables behind ordinal items, by Olsson's two-step method:
// thresholds from each item's marginal counts, then maximum likelihood on each pair's table.
#pragma once

#include "correlation/levels.hpp"

namespace loadstone {

/// The likelihood of a table with an empty corner can peak at ±1, so estimates are capped at this.
inline constexpr double largest_latent_correlation = 0.9999;

/// Returns the normal quantiles of an item's cumulative proportions.
Vector thresholds_of(const Levels& item);

/// An instance reuses its buffers from one pair to the next.
class Polychoric {
 public:
  double operator()(const Levels& x, const Vector& x_thresholds, const Levels& y,
                    const Vector& y_thresholds);

  /// Returns each cell's score, d ln(probability)/dρ, and sets the information of one observation.
  Matrix<double> scores(const Levels& x, const Vector& x_thresholds, const Levels& y,
                        const Vector& y_thresholds, double rho, double& information);

 private:
  struct Derivatives {
    double first, second;
  };

  void start_at_independence(const Levels& x, const Vector& x_thresholds, const Levels& y,
                             const Vector& y_thresholds);
  double over_cell(const Vector& corners, Index i, Index j) const;
  double cell_probability(Index i, Index j, double angle) const;
  double tabulate(const Levels& x, const Levels& y);
  void integrate(double from, double to);
  double tail_probability(Index i, Index j, double angle) const;
  Derivatives derivatives_at(double angle);

  const Vector *h_ = nullptr, *k_ = nullptr;
  Index rows_ = 0, cols_ = 0;
  std::vector<int> counts_;
  Vector table_;
  Vector cdf_, density_, density_slope_;  // at the (rows + 1) × (cols + 1) corners of the cells
};

}  // namespace loadstone
