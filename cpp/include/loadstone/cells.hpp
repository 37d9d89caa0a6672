// These types describe raw data, in any of the numeric types that it can be stored in.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <vector>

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
  float64,
  boolean  ///< one byte, which counts as 1 unless it is 0
};

constexpr Index size_of(CellType type) {
  constexpr Index sizes[] = {1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 1};
  return sizes[static_cast<int>(type)];
}

template <class T>
  requires(std::is_arithmetic_v<T> && sizeof(T) <= 8)
constexpr CellType cell_type_of() {
  if (std::is_same_v<T, bool>) return CellType::boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? CellType::float32 : CellType::float64;
  return static_cast<CellType>((std::is_signed_v<T> ? 0 : 4) + std::countr_zero(sizeof(T)));
}

/// The values that count as missing, as NaN always does: none, one such as `-1`, or `{9, 99}`.
struct MissingCodes : std::vector<double> {
  MissingCodes() = default;
  MissingCodes(std::initializer_list<double> codes) : vector(codes) {}
  MissingCodes(std::vector<double> codes) : vector(std::move(codes)) {}
  MissingCodes(double code) : vector{code} {}
  MissingCodes(std::optional<double> code) : vector(code.has_value(), code.value_or(0)) {}

  /// Says whether any of these cells holds a code, as their type rounds it.
  template <class T>
  bool occur_in(const T* cells, Index count) const {
    return std::any_of(begin(), end(), [&](double code) {
      return std::count(cells, cells + count, static_cast<T>(code)) > 0;
    });
  }
};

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
