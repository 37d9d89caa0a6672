// Between NumPy's arrays and the core's views, without copies.
#pragma once

#include <pybind11/numpy.h>

#include <chrono>
#include <memory>
#include <span>

#include "loadstone/matrix.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone::python {

namespace py = pybind11;

/// The shape of a two-dimensional array, and its strides in cells.
struct Layout {
  Index rows, cols, row_stride, col_stride;

  explicit Layout(const py::array& array) {
    if (array.ndim() != 2 || !(array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_))
      throw py::type_error("expected an aligned two-dimensional array");
    rows = array.shape(0), row_stride = array.strides(0) / array.itemsize();
    cols = array.shape(1), col_stride = array.strides(1) / array.itemsize();
    // NumPy gives an axis of length one any stride.
    if (cols == 1) col_stride = row_stride == 1 ? rows : 1;
    if (rows == 1) row_stride = col_stride == 1 ? cols : 1;
  }
};

/// A view of a two-dimensional array, whose type and alignment are checked.
template <class T>
View<T> view_of(py::array array) {
  if (!py::array_t<std::remove_const_t<T>>::check_(array)) throw py::type_error("expected floats");
  const auto [rows, cols, row_stride, col_stride] = Layout(array);
  if constexpr (std::is_const_v<T>)
    return {static_cast<T*>(array.data()), rows, cols, row_stride, col_stride};
  else
    return {static_cast<T*>(array.mutable_data()), rows, cols, row_stride, col_stride};
}

// These convert an argument if they must: an array that came over a network may not be aligned.
inline constexpr int converted =
    int{py::array::forcecast} | py::detail::npy_api::NPY_ARRAY_ALIGNED_;
using Table = py::array_t<double, converted>;
using Doubles = py::array_t<double, py::array::c_style | converted>;

inline Vector vector_of(const Doubles& array) {
  return {array.data(), array.data() + array.size()};
}

/// From a tuple of its four vectors.
inline Standardization standardization_of(const py::tuple& given) {
  const auto part = [&](int i) { return vector_of(given[i].cast<Doubles>()); };
  Standardization z{part(0), part(1), part(2), part(3)};
  for (const Vector* values : {&z.multiplier, &z.offset, &z.fill})
    if (values->size() != z.center.size()) throw py::value_error("expected vectors of one length");
  return z;
}

template <class T, int Flags>
std::span<const T> span_of(const py::array_t<T, Flags>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// Owns a result of the core for as long as any of the arrays into it lives.
template <class Result>
class Exported {
 public:
  explicit Exported(Result&& result) {
    auto owned = std::make_unique<Result>(std::move(result));
    owner_ = py::capsule(owned.get(), [](void* held) { delete static_cast<Result*>(held); });
    result_ = owned.release();
  }

  const Result* operator->() const { return result_; }
  const Result& operator*() const { return *result_; }

  template <class T>
  py::array array(const std::vector<T>& values) const {
    return py::array_t<T>(std::ssize(values), values.data(), owner_);
  }

  py::array array(const Matrix<double>& matrix) const {
    constexpr Index size = sizeof(double);
    const View<const double> view = matrix.view();
    return py::array_t<double>({view.rows, view.cols},
                               {view.row_stride * size, view.col_stride * size}, view.data, owner_);
  }

  /// None for an empty matrix.
  py::object optional(const Matrix<double>& matrix) const {
    return matrix.rows() > 0 ? py::object(array(matrix)) : py::none();
  }

  py::tuple arrays(const Standardization& z) const {
    return py::make_tuple(array(z.center), array(z.multiplier), array(z.offset), array(z.fill));
  }

 private:
  const Result* result_;
  py::capsule owner_;
};

/// When this thread should next look for Ctrl-C. Never, if it is one of the core's own.
inline thread_local auto next_look = std::chrono::steady_clock::time_point::max();
inline constexpr std::chrono::milliseconds between_looks{200};

/// Runs `work` with the GIL released.
template <class Work>
auto without_gil(Work work) {
  next_look = std::chrono::steady_clock::now() + between_looks;
  const py::gil_scoped_release released;
  return work();
}

/// The matrix or vector that `work` returns, which runs with the GIL released.
template <class Work>
py::array array_from(Work work) {
  const Exported<decltype(work())> found(without_gil(work));
  return found.array(*found);
}

}  // namespace loadstone::python
