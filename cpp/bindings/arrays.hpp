// Between NumPy's arrays and the core's views, without copies.
#pragma once

#include <pybind11/numpy.h>

#include <memory>
#include <optional>
#include <span>

#include "loadstone/matrix.hpp"
#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone::python {

namespace py = pybind11;

/// A view of a two-dimensional array, whose type and alignment are checked.
template <class T>
View<T> view_of(py::array array) {
  using Cell = std::remove_const_t<T>;
  constexpr Index size = sizeof(Cell);
  if (array.ndim() != 2 || !py::array_t<Cell>::check_(array) ||
      !(array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_))
    throw py::type_error("expected an aligned two-dimensional array of floats");
  View<T> view{nullptr, array.shape(0), array.shape(1), array.strides(0) / size,
               array.strides(1) / size};
  if constexpr (std::is_const_v<T>)
    view.data = static_cast<T*>(array.data());
  else
    view.data = static_cast<T*>(array.mutable_data());
  // NumPy gives an axis of length one any stride.
  if (view.cols == 1) view.col_stride = view.row_stride == 1 ? view.rows : 1;
  if (view.rows == 1) view.row_stride = view.col_stride == 1 ? view.cols : 1;
  return view;
}

/// `panels` holds float32 or float64 arrays, which the caller keeps alive.
inline DenseSource source_of(const py::tuple& panels, std::optional<double> missing_value) {
  std::vector<Cells> views;
  views.reserve(panels.size());
  for (py::handle item : panels) {
    if (!py::isinstance<py::array>(item)) throw py::type_error("expected arrays");
    const auto panel = py::reinterpret_borrow<py::array>(item);
    if (panel.itemsize() == sizeof(float))
      views.emplace_back(view_of<const float>(panel));
    else
      views.emplace_back(view_of<const double>(panel));
  }
  return DenseSource(std::move(views), missing_value);
}

using Doubles = py::array_t<double, py::array::c_style | py::array::forcecast>;

inline Vector vector_of(const Doubles& array) {
  return {array.data(), array.data() + array.size()};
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

/// Runs `work` with the GIL released.
template <class Work>
auto without_gil(Work work) {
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
