#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Returns for each column the ±1 that makes its sum positive. Where the sum is zero to within
/// rounding, the sign makes the last entry that is not negligible positive instead.
Vector conventional_signs(View<const double> columns);

}  // namespace loadstone
