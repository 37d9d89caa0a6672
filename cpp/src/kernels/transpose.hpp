// Conversion from row-major to column-major, by transposing Lanes × Lanes squares in registers.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

/// Sorting the even lanes from the odd ones, log₂(Lanes) times over, transposes the square.
template <int Lanes, int Span = Lanes, class V>
LOADSTONE_INLINE void transpose_square(V (&square)[Lanes]) {
  if constexpr (Span > 1) {
    V sorted[Lanes];
    LOADSTONE_UNROLL
    for (int v = 0; v < Lanes / 2; ++v) {
      sorted[v] = every_other_lane<0>(square[2 * v], square[2 * v + 1]);
      sorted[v + Lanes / 2] = every_other_lane<1>(square[2 * v], square[2 * v + 1]);
    }
    LOADSTONE_UNROLL
    for (int v = 0; v < Lanes; ++v) square[v] = sorted[v];
    transpose_square<Lanes, Span / 2>(square);
  }
}

template <class T>
void to_column_major(View<const T> from, View<T> to) {
  with_lanes<max_lanes<T>>(min_of(from.rows, from.cols), [&](auto lanes) {
    constexpr int Lanes = decltype(lanes)::value;
    // The last square of a row or column overlaps the one before.
    for (Index next_i = 0; next_i < from.rows; next_i += Lanes) {
      for (Index next_j = 0; next_j < from.cols; next_j += Lanes) {
        const Index i = min_of(next_i, from.rows - Lanes), j = min_of(next_j, from.cols - Lanes);
        Vec<T, Lanes> square[Lanes];
        LOADSTONE_UNROLL
        for (int v = 0; v < Lanes; ++v)
          square[v] = load<Lanes>(from.data + (i + v) * from.row_stride + j);
        transpose_square<Lanes>(square);
        LOADSTONE_UNROLL
        for (int v = 0; v < Lanes; ++v) store(square[v], to.data + i + (j + v) * to.col_stride);
      }
    }
  });
}

}  // namespace
}  // namespace loadstone::kernels
