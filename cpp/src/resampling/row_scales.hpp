// Variables can be uncorrelated and yet dependent, because some rows are extreme throughout. Their
// sample correlations then vary more than those of normal or of shuffled columns.
#pragma once

#include "passes/prepared_data.hpp"

namespace loadstone {

/// Returns whether the rows' scales vary more than correlations and the columns' shapes explain.
/// NaN marks a missing cell. If the columns are `nearly_normal`, a quick test comes first.
bool row_scales_vary(View<const double> cells, bool nearly_normal);

/// Returns the columns' means, with each row weighted by the inverse of its mean square. A plain
/// mean leans towards an extreme row, so signs flipped about it would make that row less extreme.
Vector weighted_centers(const PreparedData& data);

/// Returns each column's middle value. NaN marks a missing cell.
Vector medians(View<const double> cells);

}  // namespace loadstone
