#pragma once

#include "loadstone/correlation.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

/// Fills in the matrix, and any pair counts. A pair without a correlation gets 0 in both.
void pearson(const PreparedData& data, bool pairwise, int threads, Correlation& result);

}  // namespace loadstone
