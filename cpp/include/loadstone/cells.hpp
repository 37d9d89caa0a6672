// These types describe raw data, in any of the numeric types that it can be stored in.
#pragma once

#include <bit>
#include <cstddef>
#include <type_traits>

#include "loadstone/matrix.hpp"

namespace loadstone {

enum class CellType {
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  float32,
  float64
};

constexpr Index size_of(CellType type) {
  constexpr Index sizes[] = {1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8};
  return sizes[static_cast<int>(type)];
}

template <class T>
  requires(std::is_arithmetic_v<T> && sizeof(T) <= 8)
constexpr CellType cell_type_of() {
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? CellType::float32 : CellType::float64;
  return static_cast<CellType>((std::is_signed_v<T> ? 0 : 4) + std::countr_zero(sizeof(T)));
}

/// This is a non-owning view of an array whose element type is known only at run time.
struct CellArray {
  const void* data = nullptr;
  CellType type = CellType::float64;

  const void* at(Index i) const { return static_cast<const std::byte*>(data) + i * size_of(type); }
};

/// This is a non-owning view of a matrix of any element type. Strides count cells, not bytes.
struct Panel {
  CellArray cells;
  Index rows = 0, cols = 0, row_stride = 1, col_stride = 0;

  Panel(CellArray cells, Index rows, Index cols, Index row_stride, Index col_stride)
      : cells(cells), rows(rows), cols(cols), row_stride(row_stride), col_stride(col_stride) {}

  template <class T>
  Panel(View<T> view)
      : Panel({view.data, cell_type_of<std::remove_const_t<T>>()}, view.rows, view.cols,
              view.row_stride, view.col_stride) {}

  Panel block(Range r, Range c) const {
    return {{cells.at(r.begin * row_stride + c.begin * col_stride), cells.type},
            r.size(),
            c.size(),
            row_stride,
            col_stride};
  }
  Panel transposed() const { return {cells, cols, rows, col_stride, row_stride}; }

  /// T must be the cells' type.
  template <class T>
  View<const T> as() const {
    return {static_cast<const T*>(cells.data), rows, cols, row_stride, col_stride};
  }
};

}  // namespace loadstone
