// The standardised data Z of a sparse matrix, which is never formed.
//
// With x the stored cell or zero, Z's entry is scale·x·scale′ + base·base′, where each factor
// belongs to the entry's row or its column. A row's scale and base are both its factor. A column's
// scale is its multiplier, and its base the z of a zero. A column that stores every cell is centred
// as it is read instead, because only such a column can have a mean that dwarfs its spread.
#pragma once

#include "data/cloud.hpp"
#include "sparse/compressed.hpp"

namespace loadstone {

class SparseCloud {
 public:
  struct Side {
    Vector scale, base;
  };

  /// `stored` counts each column's entries.
  SparseCloud(const Compressed& matrix, const std::vector<Index>& stored, const Cloud& cloud);

  /// Whether a column has both zeros and entries, and a zero so far out that they would lose
  /// digits. Its own fit is safe from that up to millions of rows, but new rows are not.
  bool cancels() const { return cancels_; }

  /// As `project`, and y = A·Aᵀ·x.
  void project(View<const double> axes, View<double> coordinates, int threads) const;
  void apply(View<const double> x, View<double> y, int threads) const;
  void row_squares(double* sums, int threads) const;
  Matrix<double> gram(Index points_per_band, int threads) const;

 private:
  /// Centres and fills the values, where any need it. The first line is number `first`, and its
  /// indices count from `offset`.
  void mend(Lines& lines, Index first, Index offset, LineStore& store) const;

  /// Calls visit(worker, lines, first line) for every batch, on `workers` threads.
  template <class Visit>
  void for_each_batch(int workers, Visit&& visit) const;

  void sweep(const View<const double>* x, const View<double>* per_line, const View<double>* sums,
             int threads) const;

  const Compressed& matrix_;
  bool points_are_lines_, cancels_ = false;
  Side lines_, indices_;
  Vector shift_, stand_in_;  // for each column; empty if no value needs mending
};

}  // namespace loadstone
