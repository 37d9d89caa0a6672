// The largest singular values of a square matrix, and its right singular vectors.
#pragma once

#include "linalg/eigenpairs.hpp"

namespace loadstone {

Eigenpairs right_singular_pairs(View<const double> a, Index count, int threads);

/// Returns the cost, in the units of `workers_for`.
inline double svd_cost(double order) { return (25 * order + 6000) * order * order; }

/// Returns the peak memory, which is mostly LAPACK's workspace.
inline double svd_bytes(double order) { return 48 * order * order; }

}  // namespace loadstone
