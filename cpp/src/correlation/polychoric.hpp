// Correlations of the normal variables behind ordinal items, by Olsson's two-step method:
// thresholds from each item's marginal counts, then maximum likelihood on each pair's table.
#pragma once

#include "correlation/levels.hpp"
#include "loadstone/correlation.hpp"

namespace loadstone {

/// The likelihood of a table with an empty corner can peak at ±1, so estimates are capped at this.
inline constexpr double largest_latent_correlation = 0.9999;

/// Returns the normal quantiles of an item's cumulative proportions.
Vector thresholds_of(const Levels& item);

/// An instance reuses its buffers from one pair to the next.
class Polychoric {
 public:
  explicit Polychoric(EmptyCells empty_cells = EmptyCells::shrunk) : empty_cells_(empty_cells) {}

  double operator()(const Levels& x, const Vector& x_thresholds, const Levels& y,
                    const Vector& y_thresholds);

  /// Returns each cell's score, d ln(probability)/dρ, and sets the information of one observation.
  Matrix<double> scores(const Levels& x, const Vector& x_thresholds, const Levels& y,
                        const Vector& y_thresholds, double rho, double& information);

  /// Says whether the last pair's empty cells were filled, and could be empty by chance.
  bool was_sparse() const { return sparse_; }

 private:
  struct Derivatives {
    double first, second;
  };

  void start_at_independence(const Levels& x, const Vector& x_thresholds, const Levels& y,
                             const Vector& y_thresholds);
  double over_cell(const Vector& corners, Index i, Index j) const;
  double cell_probability(Index i, Index j, double angle) const;
  double tabulate(const Levels& x, const Levels& y);
  bool is_monotone() const;
  bool fill_empty_cells();
  void integrate(double from, double to);
  double tail_probability(Index i, Index j, double angle) const;
  Derivatives derivatives_at(double angle);

  EmptyCells empty_cells_;
  bool sparse_ = false;
  const Vector *h_ = nullptr, *k_ = nullptr;
  Index rows_ = 0, cols_ = 0;
  std::vector<int> counts_;
  Vector table_;
  Vector cdf_, density_, density_slope_;  // at the (rows + 1) × (cols + 1) corners of the cells
};

}  // namespace loadstone
