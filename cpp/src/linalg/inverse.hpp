// The inverse of a positive definite matrix.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Returns (RᵀR)⁻¹ = R⁻¹·R⁻ᵀ, for an upper triangular R.
Matrix<double> inverse_from_cholesky(View<const double> r, int threads);

}  // namespace loadstone
