// C += A·B as dot products of A's rows with B's columns: vectors run along the inner dimension.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

/// Accumulates a block of C in registers, with a vector of partial sums for each entry.
template <class T, int Lanes, int Rows, int Cols>
void dot_block(const T* a, Index a_row_stride, const T* b, Index b_col_stride, T* c,
               Index c_row_stride, Index c_col_stride, Index depth, Lookahead& ahead) {
  using V = Vec<T, Lanes>;
  V sum[Rows * Cols] = {};
  Prefetcher prefetcher(ahead, Rows * Cols * Lanes);
  const auto step = [&](Index l, auto mask) __attribute__((always_inline)) {
    prefetcher.advance();
    V row[Rows];
    LOADSTONE_UNROLL
    for (int i = 0; i < Rows; ++i) row[i] = mask(load<Lanes>(a + i * a_row_stride + l));
    LOADSTONE_UNROLL
    for (int j = 0; j < Cols; ++j) {
      const V column = mask(load<Lanes>(b + j * b_col_stride + l));
      LOADSTONE_UNROLL
      for (int i = 0; i < Rows; ++i) sum[j * Rows + i] += row[i] * column;
    }
  };
  const Index remainder = depth % Lanes;
  if (remainder > 0) {
    const auto is_new = lanes_from<T, Lanes>(Lanes - remainder);
    step(depth - Lanes, [&](V cells) { return is_new ? cells : V{}; });
  }
  for (Index l = 0; l < depth - remainder; l += Lanes) step(l, [](V cells) { return cells; });

  T totals[Rows * Cols + Lanes];
  sum_lanes<Lanes, Rows * Cols>(sum, totals);
  LOADSTONE_UNROLL
  for (int j = 0; j < Cols; ++j) {
    LOADSTONE_UNROLL
    for (int i = 0; i < Rows; ++i) c[i * c_row_stride + j * c_col_stride] += totals[j * Rows + i];
  }
}

template <class T, int Lanes>
void dot_blocks(View<const T> a, View<const T> b, View<T> c, bool lower, Lookahead& ahead) {
  constexpr int max_rows = vector_registers == 32 ? 4 : 3;
  constexpr int max_cols = vector_registers == 32 ? 5 : 4;
  // This much of each column of B stays in the L1 cache while the loop runs over A's rows.
  constexpr Index max_vectors = 4096 / sizeof(T) / Lanes;
  for (Index l = 0, depth; l < a.cols; l += depth) {
    depth =
        min_of(a.cols - l, Lanes * balanced_size((a.cols - l + Lanes - 1) / Lanes, max_vectors));
    for (Index j = 0, width; j < c.cols; j += width) {
      width = balanced_size(c.cols - j, max_cols);
      for (Index i = lower ? j : 0, height; i < c.rows; i += height) {
        height = balanced_size(c.rows - i, max_rows);
        with_constant<max_rows>(height, [&](auto rows) {
          with_constant<max_cols>(width, [&](auto cols) {
            dot_block<T, Lanes, decltype(rows)::value, decltype(cols)::value>(
                a.data + i * a.row_stride + l, a.row_stride, b.data + l + j * b.col_stride,
                b.col_stride, c.data + i * c.row_stride + j * c.col_stride, c.row_stride,
                c.col_stride, depth, ahead);
          });
        });
      }
    }
  }
}

/// With few rows the time goes into reading B. Each block takes its columns far apart, so that B is
/// read as `Cols` long runs, which the processor prefetches twice as fast as many short ones.
template <class T, int MaxRows, int Cols>
void dots_of_few_rows(View<const T> a, View<const T> b, View<T> c, Lookahead& ahead) {
  const Index gap = c.cols / Cols, done = gap * Cols;
  for (Index j = 0; j < gap; ++j) {
    for (Index i = 0, height; i < c.rows; i += height) {
      height = balanced_size(c.rows - i, MaxRows);
      with_constant<MaxRows>(height, [&](auto rows) {
        dot_block<T, max_lanes<T>, decltype(rows)::value, Cols>(
            a.data + i * a.row_stride, a.row_stride, b.data + j * b.col_stride, gap * b.col_stride,
            c.data + i * c.row_stride + j * c.col_stride, c.row_stride, gap * c.col_stride, a.cols,
            ahead);
      });
    }
  }
  if (done == c.cols) return;
  b.data += done * b.col_stride, c.data += done * c.col_stride;
  b.cols = c.cols -= done;
  dot_blocks<T, max_lanes<T>>(a, b, c, false, ahead);
}

template <class T>
void product_by_dots(View<const T> a, View<const T> b, View<T> c, bool lower, Lookahead& ahead) {
  if (!lower && c.rows <= 16 && c.cols >= 16 && a.cols >= max_lanes<T> && a.cols <= 2048) {
    if (c.rows <= vector_registers / 16)
      return dots_of_few_rows<T, vector_registers / 16, 8>(a, b, c, ahead);
    return dots_of_few_rows<T, vector_registers == 32 ? 6 : 3, 4>(a, b, c, ahead);
  }
  if (a.cols >= max_lanes<T>) return dot_blocks<T, max_lanes<T>>(a, b, c, lower, ahead);
  if (a.cols >= max_lanes<T> / 2) return dot_blocks<T, max_lanes<T> / 2>(a, b, c, lower, ahead);
  dot_blocks<T, 1>(a, b, c, lower, ahead);
}

}  // namespace
}  // namespace loadstone::kernels
