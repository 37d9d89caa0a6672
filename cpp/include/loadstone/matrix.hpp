// Matrices as the core passes them around: a strided view, and a matrix that owns its memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace loadstone {

using Index = std::ptrdiff_t;
using Vector = std::vector<double>;

/// A range holds the indices from `begin` up to, but not including, `end`.
struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
};

/// The order says whether the cells of a column, or those of a row, are contiguous in memory.
enum class Order { column_major, row_major };

/// A view is a matrix that does not own its memory. Strides count cells, not bytes.
template <class T>
struct View {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 1;
  Index col_stride = 0;

  T& operator()(Index i, Index j) const { return data[i * row_stride + j * col_stride]; }

  View block(Range r, Range c) const {
    return {data + r.begin * row_stride + c.begin * col_stride, r.size(), c.size(), row_stride,
            col_stride};
  }
  View row_block(Range r) const { return block(r, {0, cols}); }
  View col_block(Range c) const { return block({0, rows}, c); }
  View transposed() const { return {data, cols, rows, col_stride, row_stride}; }
  Order order() const { return row_stride == 1 ? Order::column_major : Order::row_major; }

  operator View<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data, rows, cols, row_stride, col_stride};
  }
};

/// Sets to(i, j) = from(i, j), converting the type of each cell.
template <class From, class To>
void copy(View<From> from, View<To> to) {
  if (to.row_stride != 1 && to.col_stride == 1) return copy(from.transposed(), to.transposed());
  if (from.row_stride == 1 && to.row_stride == 1) {
    for (Index j = 0; j < from.cols; ++j) std::copy_n(&from(0, j), from.rows, &to(0, j));
    return;
  }
  // A transposing copy works in bands, so that each cache line that it reads is used up.
  constexpr Index band = 64;
  for (Index first = 0; first < from.rows; first += band) {
    const Index last = std::min(first + band, from.rows);
    for (Index j = 0; j < from.cols; ++j)
      for (Index i = first; i < last; ++i) to(i, j) = static_cast<To>(from(i, j));
  }
}

/// Adds from(i, j) to to(i, j).
template <class From, class To>
void add(View<From> from, View<To> to) {
  for (Index j = 0; j < from.cols; ++j)
    for (Index i = 0; i < from.rows; ++i) to(i, j) += from(i, j);
}

template <class T>
void set_zero(View<T> to) {
  if (to.row_stride != 1 && to.col_stride == 1) to = to.transposed();
  if (to.row_stride == 1 && to.col_stride == to.rows) {
    std::fill_n(to.data, to.rows * to.cols, T{});
    return;
  }
  for (Index j = 0; j < to.cols; ++j)
    for (Index i = 0; i < to.rows; ++i) to(i, j) = T{};
}

/// Multiplies column j by factors[j].
template <class T, class Factors>
void scale_columns(View<T> matrix, const Factors& factors) {
  if (matrix.order() == Order::column_major) {
    for (Index j = 0; j < matrix.cols; ++j) {
      const T factor = static_cast<T>(factors[j]);
      for (Index i = 0; i < matrix.rows; ++i) matrix(i, j) *= factor;
    }
  } else {
    for (Index i = 0; i < matrix.rows; ++i)
      for (Index j = 0; j < matrix.cols; ++j) matrix(i, j) *= static_cast<T>(factors[j]);
  }
}

/// Makes a square matrix symmetric by copying its lower triangle over the upper one.
template <class T>
void mirror_lower_triangle(View<T> matrix) {
  constexpr Index band = 32;  // A band of columns uses up each cache line that it loads.
  for (Index first = 0; first < matrix.cols; first += band)
    for (Index i = first; i < matrix.rows; ++i)
      for (Index j = first; j < std::min(first + band, i); ++j) matrix(j, i) = matrix(i, j);
}

inline constexpr Index cache_line_bytes = 64;

/// A buffer is uninitialised memory that starts on a cache line and is reused between matrices.
class Buffer {
 public:
  /// Returns a matrix whose columns (or rows) are `stride` apart, and discards the old contents.
  template <class T>
  View<T> matrix(Index rows, Index cols, Order order, Index stride) {
    const bool by_column = order == Order::column_major;
    const auto cells = static_cast<std::size_t>(stride * (by_column ? cols : rows));
    T* data = static_cast<T*>(reserve(cells * sizeof(T)));
    return by_column ? View<T>{data, rows, cols, 1, stride} : View<T>{data, rows, cols, stride, 1};
  }

  /// Returns a matrix laid out for the vector kernels. Each column (or row) takes an odd number of
  /// whole cache lines, so that it is aligned and its neighbours use other cache sets.
  template <class T>
  View<T> aligned_matrix(Index rows, Index cols, Order order) {
    constexpr Index per_line = cache_line_bytes / Index{sizeof(T)};
    const Index run = order == Order::column_major ? rows : cols;
    return matrix<T>(rows, cols, order, (((run + per_line - 1) / per_line) | 1) * per_line);
  }

 private:
  void* reserve(std::size_t bytes);

  std::unique_ptr<std::byte[]> memory_;
  std::size_t capacity_ = 0;
};

/// This matrix owns its cells, which start uninitialised. It is movable; `copy_of` copies it.
template <class T>
class Matrix {
 public:
  Matrix() = default;

  Matrix(Index rows, Index cols, Order order = Order::column_major)
      : view_(buffer_.matrix<T>(rows, cols, order, order == Order::column_major ? rows : cols)) {}

  static Matrix zeros(Index rows, Index cols, Order order = Order::column_major) {
    Matrix matrix(rows, cols, order);
    set_zero(matrix.view());
    return matrix;
  }

  /// Returns a matrix laid out for the vector kernels, as by `Buffer::aligned_matrix`.
  static Matrix aligned(Index rows, Index cols, Order order = Order::column_major) {
    Matrix matrix;
    matrix.reshape(rows, cols, order);
    return matrix;
  }

  template <class From>
  static Matrix copy_of(View<From> from, Order order = Order::column_major) {
    Matrix matrix(from.rows, from.cols, order);
    copy(from, matrix.view());
    return matrix;
  }

  /// Reuses the memory for an aligned matrix of another shape, and discards the contents.
  View<T> reshape(Index rows, Index cols, Order order = Order::column_major) {
    return view_ = buffer_.aligned_matrix<T>(rows, cols, order);
  }

  Index rows() const { return view_.rows; }
  Index cols() const { return view_.cols; }
  View<T> view() { return view_; }
  View<const T> view() const { return view_; }
  T& operator()(Index i, Index j) { return view_(i, j); }
  const T& operator()(Index i, Index j) const { return view_(i, j); }

 private:
  Buffer buffer_;
  View<T> view_;
};

}  // namespace loadstone
