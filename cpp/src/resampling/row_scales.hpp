// Variables can be uncorrelated and yet dependent, because some rows are extreme throughout. Their
// sample correlations then vary more than those of normal or of shuffled columns.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Returns whether the rows' scales vary more than correlations and the columns' shapes explain.
/// NaN marks a missing cell. If the columns are `nearly_normal`, a quick test comes first.
bool row_scales_vary(View<const double> cells, bool nearly_normal);

}  // namespace loadstone
