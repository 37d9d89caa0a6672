// Conversions between the core's matrices and sources and NumPy's arrays. Input is read in place,
// and a matrix that the core returns is handed over without a copy.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <chrono>

#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone::python {

namespace py = pybind11;
using namespace py::literals;

/// An array of this type is converted if it must be: one that came over a network may be unaligned.
template <class T, int Order = 0>
using Aligned =
    py::array_t<T, Order | py::array::forcecast | py::detail::npy_api::NPY_ARRAY_ALIGNED_>;

/// Describes an aligned two-dimensional array of real numbers. Throws TypeError for anything else.
Panel panel_of(py::handle array);

/// Reads a tuple of numbers.
MissingCodes codes_of(py::handle codes);

/// Makes a source of an object's `panels` and `missing_codes`. The panels are arrays that stand
/// side by side, one CSR or CSC matrix, or one `Slabs`. The caller keeps them alive.
std::unique_ptr<Source> source_of(py::handle cells);

/// Makes a source whose passes over the data are made by a Python `Slabs`.
std::unique_ptr<Source> slab_source(py::object slabs);

/// This thread next checks for Ctrl-C at this time. The core's own threads never do.
inline thread_local auto next_signal_check = std::chrono::steady_clock::time_point::max();
inline constexpr std::chrono::milliseconds signal_check_interval{200};

struct ReleasedGil : py::gil_scoped_release {
  ReleasedGil() { next_signal_check = std::chrono::steady_clock::now() + signal_check_interval; }
};

/// A bound function that is given this runs with the GIL released.
using without_gil = py::call_guard<ReleasedGil>;

}  // namespace loadstone::python

namespace pybind11::detail {

/// A read-only view converts other numbers to its own type. A writable one takes only its own.
template <class T>
struct type_caster<loadstone::View<T>> {
  using Cell = std::remove_const_t<T>;
  PYBIND11_TYPE_CASTER(loadstone::View<T>, const_name<sizeof(T) == 8>("Floats", "Singles"));

  bool load(handle source, bool) {
    if (!isinstance<array>(source)) return false;
    if constexpr (std::is_const_v<T>) {
      const auto converted = loadstone::python::Aligned<Cell>::ensure(source);
      if (!converted) return false;
      if (!converted.is(source)) loader_life_support::add_patient(converted);
      source = converted;
    } else if (!array_t<T>::check_(source) || !reinterpret_borrow<array>(source).writeable()) {
      return false;
    }
    const auto view = loadstone::python::panel_of(source).as<Cell>();
    value = {const_cast<T*>(view.data), view.rows, view.cols, view.row_stride, view.col_stride};
    return true;
  }

  /// Python gets a copy, because a traceback could keep an array after the view's memory is freed.
  static handle cast(loadstone::View<T> view, return_value_policy, handle) {
    array_t<Cell, array::f_style> cells({view.rows, view.cols});
    copy(view, loadstone::View<Cell>{cells.mutable_data(), view.rows, view.cols, 1, view.rows});
    return cells.release();
  }
};

template <>
struct type_caster<loadstone::Matrix<double>> {
  using Matrix = loadstone::Matrix<double>;
  PYBIND11_TYPE_CASTER(Matrix, const_name("Floats"));

  bool load(handle source, bool) {
    value = Matrix::copy_of(source.cast<loadstone::View<const double>>());
    return true;
  }

  static handle cast(Matrix&& matrix, return_value_policy, handle) {
    const loadstone::View<double> view = matrix.view();
    const capsule owner(new Matrix(std::move(matrix)),
                        [](void* held) { delete static_cast<Matrix*>(held); });
    return array_t<double>({view.rows, view.cols}, {8 * view.row_stride, 8 * view.col_stride},
                           view.data, owner)
        .release();
  }
};

/// A vector of numbers is copied to or from a one-dimensional array.
template <class T>
struct vector_as_array {
  PYBIND11_TYPE_CASTER(std::vector<T>, const_name<std::is_integral_v<T>>("Indices", "Floats"));

  bool load(handle source, bool) {
    const auto values = loadstone::python::Aligned<T, array::c_style>::ensure(source);
    if (!values || values.ndim() != 1) return false;
    value.assign(values.data(), values.data() + values.size());
    return true;
  }

  static handle cast(const std::vector<T>& vector, return_value_policy, handle) {
    // NumPy is called directly, because array_t's constructor takes twice as long.
    Py_intptr_t size = std::ssize(vector);
    const npy_api& numpy = npy_api::get();
    const handle values =
        numpy.PyArray_NewFromDescr_(numpy.PyArray_Type_, dtype::of<T>().release().ptr(), 1, &size,
                                    nullptr, nullptr, 0, nullptr);
    if (values)
      std::ranges::copy(vector, static_cast<T*>(reinterpret_borrow<array>(values).mutable_data()));
    return values;
  }
};
template <>
struct type_caster<loadstone::Vector> : vector_as_array<double> {};
template <>
struct type_caster<std::vector<loadstone::Index>> : vector_as_array<loadstone::Index> {};

/// In Python a centre or a scale is True, False, or one number for each column.
template <>
struct type_caster<loadstone::Adjustment> {
  PYBIND11_TYPE_CASTER(loadstone::Adjustment, const_name("bool | Floats"));

  bool load(handle source, bool) {
    value.enabled = source.ptr() != Py_False;
    if (!isinstance<bool_>(source)) value.values = source.cast<loadstone::Vector>();
    return true;
  }

  static handle cast(const loadstone::Adjustment& given, return_value_policy, handle) {
    return (given.values.empty() ? bool_(given.enabled) : pybind11::cast(given.values)).release();
  }
};

template <>
struct type_caster<loadstone::Source> {
  static constexpr auto name = const_name("Cells");
  template <class>
  using cast_op_type = const loadstone::Source&;

  bool load(handle cells, bool) {
    return (source = loadstone::python::source_of(cells)) != nullptr;
  }
  operator const loadstone::Source&() const { return *source; }

  std::unique_ptr<loadstone::Source> source;
};

}  // namespace pybind11::detail
