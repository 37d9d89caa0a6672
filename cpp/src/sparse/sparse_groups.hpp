// Passes over a sparse cloud of rows that fall into groups. Their cost does not grow with the
// number of groups. `stored` counts each column's entries.
#pragma once

#include <span>

#include "data/cloud.hpp"
#include "sparse/compressed.hpp"

namespace loadstone {

/// These do as `group_sums` and `group_products` in `passes/` do.
Matrix<double> sparse_group_sums(const Compressed& matrix, const std::vector<Index>& stored,
                                 const Cloud& cloud, std::span<const Index> groups,
                                 std::span<const double> weights, Index count, int threads);
Vector sparse_group_products(const Compressed& matrix, const std::vector<Index>& stored,
                             const Cloud& cloud, std::span<const Index> groups,
                             View<const double> vectors, int threads);

}  // namespace loadstone
