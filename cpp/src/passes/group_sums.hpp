#pragma once

#include <span>

#include "data/cloud.hpp"

namespace loadstone {

/// Adds weights[i] times row i of a cloud of rows to column groups[i] of the p × g result.
Matrix<double> group_sums(const Cloud& cloud, std::span<const Index> groups,
                          std::span<const double> weights, Index count, int threads);

}  // namespace loadstone
