// Scores for so few rows that copying the axes into a better layout would not pay.
#pragma once

#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

/// Writes (rows − means)·axes. The rows and the scores are row-major, and the axes column-major.
template <class T>
void project_few_rows(View<const T> rows, const T* means, View<const T> axes, View<T> scores) {
  Matrix<T> block;
  const auto centered = [&](Range cols) {
    block.reshape(rows.rows, cols.size(), Order::row_major);
    for (Index i = 0; i < rows.rows; ++i) {
      const T* cells = &rows(i, cols.begin);
      std::transform(cells, cells + cols.size(), means + cols.begin, &block(i, 0), std::minus());
    }
    return block.view();
  };
  // Vectors that run across the rows are faster than dot products, if the rows nearly fill them.
  const Index n = rows.rows, lanes = kernels::active().vector_bytes / Index{sizeof(T)};
  if (n < 16 || 6 * ((lanes - n % lanes) % lanes) > n) {
    set_zero(scores);
    return multiply_add<T>(centered({0, rows.cols}), axes, scores);
  }
  const auto to_column_major = kernels::products<T>().to_column_major;
  auto sums = Matrix<T>::aligned(n, axes.cols);
  set_zero(sums.view());
  Matrix<T> by_column;
  for_each_piece({0, rows.cols}, 128, [&](Range cols) {
    to_column_major(centered(cols), by_column.reshape(n, cols.size()));
    multiply_add<T>(by_column.view(), axes.row_block(cols), sums.view());
  });
  to_column_major(sums.view().transposed(), scores.transposed());
}

}  // namespace loadstone
