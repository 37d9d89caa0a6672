// Pairwise deletion subtracts the sums of the deleted rows from those of whole columns. That loses
// digits when the deleted rows hold nearly all of a column's variance, as one huge value does.
#pragma once

#include <vector>

#include "data/cloud.hpp"

namespace loadstone {

struct Pair {
  Index i, j;
};

/// Returns Pearson's correlation of each pair from the raw values of its own rows alone, or NaN if
/// a variable is constant in those rows. The cloud's points are rows.
Vector exact_correlations(const Cloud& cloud, const std::vector<Pair>& pairs, int threads);

}  // namespace loadstone
