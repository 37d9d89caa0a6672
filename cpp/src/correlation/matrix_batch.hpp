#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// A batch holds several p × p matrices, one in each lane. The lanes of an entry lie side by side,
/// so that loops and products treat all the matrices at once, however small they are.
class MatrixBatch {
 public:
  MatrixBatch(Index lanes, Index p) : p_(p), cells_(Matrix<double>::zeros(lanes, p * p)) {}

  Index lanes() const { return cells_.rows(); }
  Index order() const { return p_; }

  /// Returns the lanes of entry (j, l).
  double* operator()(Index j, Index l) { return &cells_(0, j + p_ * l); }

  /// Returns a row for each lane, with its p² entries.
  View<double> flat() { return cells_.view(); }

  /// Returns the matrices' rows, interleaved: row j of a lane is row lane + lanes·j.
  View<double> stacked() { return {flat().data, lanes() * p_, p_, 1, lanes() * p_}; }

 private:
  Index p_;
  Matrix<double> cells_;
};

}  // namespace loadstone
