// Views of a vector, an array or a span, checked against its length.
#pragma once

#include <ranges>
#include <span>
#include <string>

#include "loadstone/errors.hpp"
#include "loadstone/matrix.hpp"

namespace loadstone {

/// Views cells in row-major order. For a pointer, pass `std::span(pointer, rows * cols)`.
/// Throws InputError unless there are rows × cols of them.
template <std::ranges::borrowed_range Cells>
auto row_major(Cells&& cells, Index rows, Index cols) {
  const std::span all(cells);
  const Index size = std::ssize(all);
  if (rows < 0 || cols < 0 || (cols == 0 ? size != 0 : size % cols != 0 || size / cols != rows))
    throw InputError(std::to_string(size) + " cells do not fill a matrix of the shape given");
  return View<typename decltype(all)::element_type>{all.data(), rows, cols, cols, 1};
}

/// Does the same for column-major order.
template <std::ranges::borrowed_range Cells>
auto column_major(Cells&& cells, Index rows, Index cols) {
  return row_major(cells, cols, rows).transposed();
}

}  // namespace loadstone
