// Ranks, with ties at their mean.
#pragma once

#include "correlation/levels.hpp"

namespace loadstone {

/// Turns the count of each level into its rank.
void counts_to_ranks(Vector& counts);

/// Spearman's correlation, with both variables ranked afresh among the rows that have both.
class PairwiseSpearman {
 public:
  double operator()(const Levels& x, const Levels& y);

 private:
  Vector x_ranks_, y_ranks_;
};

}  // namespace loadstone
