// Rotations defined by an algorithm, not by a criterion. Each returns the M of L = A·M.
#pragma once

#include "loadstone/rotation.hpp"
#include "rotation/gradient_projection.hpp"

namespace loadstone {

/// Runs varimax with R's stopping rule: a relative gain of less than 1e-5 in a step.
LocalOptimum varimax_as_r(View<const double> loadings);

/// Applies promax (Hendrickson and White, 1964) to varimax loadings. Throws InputError.
Matrix<double> promax(View<const double> loadings, double power, PromaxVariant variant);

/// Scales each row of a copy to unit length (Kaiser normalisation). A row of zeros stays zero.
Matrix<double> with_unit_rows(View<const double> loadings);

}  // namespace loadstone
