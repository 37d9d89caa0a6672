// The sign convention for every axis, component and factor.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// For each column, the ±1 that makes its sum positive. Where the sum is zero but for rounding, it
/// makes the last entry of any size positive instead.
Vector conventional_signs(View<const double> columns);

}  // namespace loadstone
