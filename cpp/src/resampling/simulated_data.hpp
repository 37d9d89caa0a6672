// Data sets are simulated to a design, and analysed as the real data was.
#pragma once

#include "linalg/random.hpp"
#include "loadstone/resampling.hpp"

namespace loadstone {

/// Throws InputError unless the design's parts agree.
void check_design(const Design& design, bool needs_cells);

/// This holds one worker's simulated data set.
class SimulatedData {
 public:
  explicit SimulatedData(const Design& design)
      : design_(design), cells_(design.rows, design.cols) {}

  /// Draws normal rows, correlated by the upper triangular `cholesky` if there is one. They are
  /// then cut at the thresholds, and given the real data's pattern of missing values.
  void draw_normal(Random& random, View<const double> cholesky = {});

  /// Permutes each column's observed values, and leaves its missing values in place.
  void draw_permutation(Random& random);

  DenseSource source() const { return DenseSource({cells_.view()}); }

  /// Throws InputError if a correlation is undefined, as when an item came out constant.
  Matrix<double> correlations() const {
    return correlation(source(), design_.method, design_.missing, 1).matrix;
  }

 private:
  bool discretize_and_mask(Index j);

  const Design& design_;
  Matrix<double> cells_;
  Vector observed_, shuffled_;
};

}  // namespace loadstone
