// The largest eigenpairs of a symmetric matrix that is held in memory, to working precision.
#pragma once

#include <algorithm>
#include <cstdint>

#include "linalg/eigenpairs.hpp"

namespace loadstone {

/// The residuals are about this fraction of the largest eigenvalue.
inline constexpr double symmetric_eigen_rounding = 1e-15;

/// Uses Lanczos where a few pairs converge quickly, and tridiagonalisation otherwise. The matrix is
/// column-major, has both triangles, and is destroyed.
Eigenpairs symmetric_eigen(View<double> matrix, Index count, std::uint64_t seed, int threads);

/// Returns the cost by tridiagonalisation, in the units of `workers_for`.
double symmetric_eigen_cost(Index size, Index count);

/// Returns the peak memory, with the matrix: a full decomposition takes two more of its size.
inline double symmetric_eigen_bytes(double size, double count) {
  return 8 * size * std::min(3 * size, size + 4 * count + 200);
}

}  // namespace loadstone
