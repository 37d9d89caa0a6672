// Rotations that are recipes, not criteria. Each gives M, in L = A·M.
#pragma once

#include "loadstone/rotation.hpp"
#include "rotation/gradient_projection.hpp"

namespace loadstone {

/// Varimax as R stops it: once a step gains less than 1e-5.
LocalOptimum varimax_as_r(View<const double> loadings);

/// Promax (Hendrickson and White, 1964) of loadings that varimax has rotated. Throws InputError.
Matrix<double> promax(View<const double> loadings, double power, PromaxVariant variant);

/// A copy with each row scaled to unit length. A row of zeros stays as it is.
Matrix<double> with_unit_rows(View<const double> loadings);

}  // namespace loadstone
