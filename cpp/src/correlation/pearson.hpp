// Pearson's correlations.
#pragma once

#include "loadstone/correlation.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

/// Fills in the matrix, and under pairwise deletion the pair counts. Throws InputError for a pair
/// that has no correlation.
void pearson(const PreparedData& data, bool pairwise, int threads, Correlation& result);

/// Throws InputError if variables i and j have too few rows together, or one does not vary in them.
void require_pair(Index i, Index j, double count, bool both_vary);

}  // namespace loadstone
