// C += A·B as a sum of A's columns: vectors run down the rows, and B's cells are broadcast.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

/// Accumulates a block of C in registers: `height` rows, in `Vectors` vectors, by `Cols` columns.
template <class T, int Lanes, int Vectors, int Cols>
void column_block(const T* a, Index a_step, const T* b, Index b_step, Index b_col_stride, T* c,
                  Index c_col_stride, Index height, Index depth, Lookahead& ahead) {
  using V = Vec<T, Lanes>;
  const Index last = height - Lanes;
  V sum[Cols][Vectors] = {};
  Prefetcher prefetcher(ahead, Vectors * Cols * Lanes);
  for (Index l = 0; l < depth; ++l, a += a_step, b += b_step) {
    prefetcher.advance();
    V column[Vectors];
    LOADSTONE_UNROLL
    for (int v = 0; v < Vectors; ++v)
      column[v] = load<Lanes>(a + (v + 1 < Vectors ? v * Lanes : last));
    LOADSTONE_UNROLL
    for (int j = 0; j < Cols; ++j) {
      const T factor = b[j * b_col_stride];
      LOADSTONE_UNROLL
      for (int v = 0; v < Vectors; ++v) sum[j][v] += column[v] * factor;
    }
  }
  const auto is_new = lanes_from<T, Lanes>(Vectors * Lanes - height);
  LOADSTONE_UNROLL
  for (int j = 0; j < Cols; ++j, c += c_col_stride) {
    // The last vector is stored first, so that the one before it overwrites the lanes they share.
    const V tail = load<Lanes>(c + last) + (is_new ? sum[j][Vectors - 1] : V{});
    LOADSTONE_UNROLL
    for (int v = 0; v + 1 < Vectors; ++v) sum[j][v] += load<Lanes>(c + v * Lanes);
    store(tail, c + last);
    LOADSTONE_UNROLL
    for (int v = 0; v + 1 < Vectors; ++v) store(sum[j][v], c + v * Lanes);
  }
}

template <class T, int Lanes, int max_vectors, int max_cols>
void column_blocks(View<const T> a, View<const T> b, View<T> c, bool lower, Lookahead& ahead) {
  // This many columns of A stay in the L1 cache while the loop runs over B's columns.
  constexpr Index max_depth = 128;
  for (Index l = 0, depth; l < a.cols; l += depth) {
    depth = balanced_size(a.cols - l, max_depth);
    for (Index top = 0, bottom; top < c.rows; top = bottom) {
      const Index vectors_left = (c.rows - top + Lanes - 1) / Lanes;
      bottom = min_of(c.rows, top + Lanes * balanced_size(vectors_left, max_vectors));
      const Index cols = lower ? min_of(bottom, c.cols) : c.cols;
      for (Index j = 0, width; j < cols; j += width) {
        width = lower ? min_of(cols - j, max_cols) : balanced_size(cols - j, max_cols);
        const Index i = lower && j > top ? j / Lanes * Lanes : top;
        with_constant<max_vectors>((bottom - i + Lanes - 1) / Lanes, [&](auto vectors) {
          with_constant<max_cols>(width, [&](auto block_cols) {
            column_block<T, Lanes, decltype(vectors)::value, decltype(block_cols)::value>(
                a.data + i + l * a.col_stride, a.col_stride,
                b.data + l * b.row_stride + j * b.col_stride, b.row_stride, b.col_stride,
                c.data + i + j * c.col_stride, c.col_stride, bottom - i, depth, ahead);
          });
        });
      }
    }
  }
}

template <class T>
void product_by_columns(View<const T> a, View<const T> b, View<T> c, bool lower, Lookahead& ahead) {
  // One or two columns need more vectors, so that no multiply-add waits for the one before.
  if (c.cols == 1 && c.rows > 3 * max_lanes<T>)
    return column_blocks<T, max_lanes<T>, 8, 1>(a, b, c, lower, ahead);
  if (c.cols == 2 && c.rows > 3 * max_lanes<T>)
    return column_blocks<T, max_lanes<T>, vector_registers / 4, 2>(a, b, c, lower, ahead);
  with_lanes<max_lanes<T>>(c.rows, [&](auto lanes) {
    column_blocks<T, decltype(lanes)::value, 3, vector_registers / 4>(a, b, c, lower, ahead);
  });
}

}  // namespace
}  // namespace loadstone::kernels
