// Sums of squared residuals after each number of components, for `pca/residual_inflation.cpp`.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

/// Takes one vector of variables in some rows. Their residuals stay in registers throughout.
template <int Rows>
LOADSTONE_INLINE void add_residual_tile(const Residuals& band, Index j, Index i, double* sums) {
  constexpr int lanes = max_lanes<double>;
  using V = Vec<double, lanes>;
  const V inverse_sd = load<lanes>(band.inverse_sd + j);
  V residual[Rows], factor[Rows];
  LOADSTONE_UNROLL
  for (int row = 0; row < Rows; ++row) {
    residual[row] = load<lanes>(band.z + (i + row) * band.width + j);
    const V standardized = residual[row] * inverse_sd;
    // This is the fraction of the variable's sum of squares that remains without the row.
    const V remaining = 1 - band.leverages[i + row] * standardized * standardized;
    factor[row] = remaining > 1e-6 ? 1 / remaining : V{};
  }
  for (Index c = 0;; ++c, sums += 2 * lanes) {
    V plain = load<lanes>(sums), loo = load<lanes>(sums + lanes);
    LOADSTONE_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const V square = residual[row] * residual[row];
      plain += square, loo += square * factor[row];
    }
    store(plain, sums), store(loo, sums + lanes);
    if (c == band.components) return;
    const V axis = load<lanes>(band.axes + c * band.width + j);
    LOADSTONE_UNROLL
    for (int row = 0; row < Rows; ++row)
      residual[row] -= axis * band.scores[(i + row) * band.components + c];
  }
}

void add_residual_squares(const Residuals& band, double* sums) {
  constexpr int tile = vector_registers / 4;
  for (Index j = 0; j < band.width; j += max_lanes<double>) {
    Index i = 0;
    for (; i + tile <= band.rows; i += tile) add_residual_tile<tile>(band, j, i, sums);
    for (; i < band.rows; ++i) add_residual_tile<1>(band, j, i, sums);
  }
}

}  // namespace
}  // namespace loadstone::kernels
