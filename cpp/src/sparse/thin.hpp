// The thin row-major matrices that the sparse kernels multiply and add to.
#pragma once

#include <bit>
#include <vector>

#include "loadstone/matrix.hpp"
#include "loadstone/source.hpp"

namespace loadstone {

/// Returns the width of rows that are whole cache lines, or one short vector.
template <class T>
Index padded_width(Index vectors) {
  constexpr Index line = cache_line_bytes / sizeof(T);
  return vectors <= line / 2 ? std::bit_ceil(static_cast<unsigned>(vectors))
                             : (vectors + line - 1) / line * line;
}

template <class T>
View<T> thin_zeros(Buffer& buffer, Index rows, Index width) {
  const View<T> thin = buffer.matrix<T>(rows, width, Order::row_major, width);
  std::fill_n(thin.data, rows * width, T{0});
  return thin;
}

inline std::vector<Matrix<double>> thin_sums(int workers, Index rows, Index width) {
  std::vector<Matrix<double>> sums(workers);
  for (Matrix<double>& sum : sums) sum = Matrix<double>::zeros(rows, width, Order::row_major);
  return sums;
}

inline Matrix<double> sum_matrices(std::vector<Matrix<double>> sums) {
  for (std::size_t i = 1; i < sums.size(); ++i)
    add(sums[i].view().transposed(), sums[0].view().transposed());
  return std::move(sums[0]);
}

}  // namespace loadstone
