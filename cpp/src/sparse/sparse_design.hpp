// The passes of a regression over a sparse cloud of rows. Their cost does not grow with the number
// of groups. `stored` counts each column's entries.
#pragma once

#include <optional>

#include "data/cloud.hpp"
#include "data/design_matrix.hpp"
#include "sparse/compressed.hpp"

namespace loadstone {

/// These do as `design_sums` and `design_products` in `passes/` do, for a basis of few columns.
std::optional<Matrix<double>> sparse_design_sums(const Compressed& matrix,
                                                 const std::vector<Index>& stored,
                                                 const Cloud& cloud, const DesignMatrix& design,
                                                 std::span<const double> weights, int threads);
std::optional<Vector> sparse_design_products(const Compressed& matrix,
                                             const std::vector<Index>& stored, const Cloud& cloud,
                                             const DesignMatrix& design, View<const double> vectors,
                                             int threads);

}  // namespace loadstone
