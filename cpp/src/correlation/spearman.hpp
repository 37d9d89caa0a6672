// Spearman's correlation. Tied values get their mean rank.
#pragma once

#include "correlation/levels.hpp"

namespace loadstone {

/// Turns the count of each level into its rank.
void counts_to_ranks(Vector& counts);

/// Ranks both variables afresh among the rows that have both, and correlates the ranks.
class PairwiseSpearman {
 public:
  double operator()(const Levels& x, const Levels& y);

 private:
  Vector x_ranks_, y_ranks_;
};

}  // namespace loadstone
