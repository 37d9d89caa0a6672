// Checks of the views that callers hand in. Each throws InputError.
#pragma once

#include "loadstone/cells.hpp"
#include "loadstone/matrix.hpp"

namespace loadstone {

/// No size is negative, and there are cells unless one is zero.
void check_shape(const Panel& view);

/// Square, not empty, finite, and symmetric to within rounding.
void check_symmetric(View<const double> matrix);

/// That, with ones on its diagonal.
void check_correlations(View<const double> matrix);

/// A correlation needs both of its variables to vary, so this throws unless the list is empty.
void refuse_constant_columns(std::vector<Index> columns);

}  // namespace loadstone
