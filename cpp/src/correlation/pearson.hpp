#pragma once

#include "loadstone/correlation.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

/// Fills in the matrix, and any pair counts. Throws InputError for a pair without a correlation.
void pearson(const PreparedData& data, bool pairwise, int threads, Correlation& result);

/// Throws InputError if variables i and j have no rows in common, or one is constant in those rows.
void require_pair(Index i, Index j, double count, bool both_vary);

}  // namespace loadstone
