// Tables that are drawn to a design, and analysed as the real data was.
#pragma once

#include "linalg/random.hpp"
#include "loadstone/resampling.hpp"

namespace loadstone {

/// Throws InputError unless the design's parts agree.
void check(const Design& design, bool needs_cells);

/// One worker's table.
class SimulatedData {
 public:
  explicit SimulatedData(const Design& design)
      : design_(design), cells_(design.rows, design.cols) {}

  /// Normal numbers, times the upper triangular `root` if there is one, then cut at the
  /// thresholds and given the gaps.
  void draw_normal(Random& random, View<const double> root = {});

  /// The real cells, with each column's observed ones shuffled among themselves.
  void draw_permutation(Random& random);

  DenseSource source() const { return DenseSource({cells_.view()}); }

  /// Throws InputError, as for an item whose rare level was not drawn.
  Matrix<double> correlations() const {
    return correlation(source(), design_.method, design_.missing, 1).matrix;
  }

 private:
  bool cut_and_blank(Index j);

  const Design& design_;
  Matrix<double> cells_;
  Vector observed_, shuffled_;
};

}  // namespace loadstone
