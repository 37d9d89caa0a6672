// Algebra on k × k matrices without BLAS, whose lock would dominate the work in parallel loops.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

void set_identity(View<double> a);
Matrix<double> identity(Index size);

/// Σ a_ij·b_ij.
double inner_product(View<const double> a, View<const double> b);

/// Writes A⁻¹, and destroys A. Returns false if A is singular to working precision.
bool invert(View<double> a, View<double> inverse);

}  // namespace loadstone
