// Scores for new rows: a general call for any data, and fast ones for plain arrays.
#include <pybind11/typing.h>

#include "data/memory.hpp"
#include "kernels/kernels.hpp"
#include "loadstone/scorer.hpp"
#include "options.hpp"
#include "passes/few_rows.hpp"

namespace loadstone::python {

RECORD(RowModel, RowModel, FIELD(loadings), FIELD(noise));

namespace {

Scorer make_scorer(Standardization standardization, View<const double> weights,
                   std::optional<RowModel> model) {
  return {std::move(standardization), weights, model ? std::move(*model) : RowModel{}};
}

void score(const Scorer& scorer, const Source& rows, Missing missing, View<double> out, int threads,
           std::optional<View<double>> squares) {
  if (squares && (squares->rows != rows.rows() || (squares->rows > 1 && squares->row_stride != 1)))
    throw py::value_error("the distances need a contiguous cell for each row");
  scorer.score(rows, missing, out, threads, squares ? squares->data : nullptr);
}

Matrix<double> group_sums(const Scorer& scorer, const Source& rows, Missing missing,
                          const std::vector<Index>& groups, const Vector& weights, Index count,
                          int threads) {
  return scorer.group_sums(rows, missing, groups, weights, count, threads);
}

/// Says whether this is exactly an aligned ndarray, with these flags. A subclass may hide a mask.
bool is_plain(py::handle object, int flags = py::array::c_style) {
  flags |= py::detail::npy_api::NPY_ARRAY_ALIGNED_;
  return Py_TYPE(object.ptr()) == py::detail::npy_api::get().PyArray_Type_ &&
         (py::detail::array_proxy(object.ptr())->flags & flags) == flags;
}

template <class T>
PyObject* descriptor_of() {
  static PyObject* const descriptor = py::dtype::of<T>().release().ptr();
  return descriptor;
}

/// Says whether an array holds T in the machine's byte order.
template <class T>
bool holds(const py::array& array) {
  const auto* type =
      py::detail::array_descriptor_proxy(py::detail::array_proxy(array.ptr())->descr);
  return type->type_num == py::detail::npy_format_descriptor<T>::value && type->byteorder == '=';
}

/// Makes an array for k scores of each row. NumPy is called directly, which takes half as long.
template <class T>
py::array new_scores(const py::array& rows, Index k, bool by_column = false) {
  const auto& numpy = py::detail::npy_api::get();
  Py_intptr_t shape[] = {rows.ndim() == 2 ? rows.shape(0) : k, k};
  PyObject* scores = numpy.PyArray_NewFromDescr_(
      numpy.PyArray_Type_, py::handle(descriptor_of<T>()).inc_ref().ptr(),
      static_cast<int>(rows.ndim()), shape, nullptr, nullptr, by_column, nullptr);
  if (!scores) throw py::error_already_set();
  return py::reinterpret_steal<py::array>(scores);
}

/// Says whether `given` can take the scores of these rows, which are in C order.
template <class T>
bool can_take_scores(py::handle given, const py::array& rows, Index k) {
  if (!is_plain(given)) return false;
  const auto out = py::reinterpret_borrow<py::array>(given);
  if (!holds<T>(out) || !out.writeable() || out.ndim() != rows.ndim() ||
      out.shape(out.ndim() - 1) != k || (out.ndim() == 2 && out.shape(0) != rows.shape(0)))
    return false;
  const auto a = reinterpret_cast<std::intptr_t>(out.data()),
             b = reinterpret_cast<std::intptr_t>(rows.data());
  return a + out.nbytes() <= b || b + rows.nbytes() <= a;
}

/// This is the function (rows, out, threads) → scores, for plain arrays of floats. It multiplies
/// and answers in precision T. It returns None for whatever needs more care, an error included.
template <class T>
struct FastScorer {
  py::object owner;
  const Scorer& scorer;
  MissingCodes codes;
  Missing missing;

  py::object operator()(py::handle given, py::handle out, int threads) const {
    if (!is_plain(given, 0)) return py::none();
    const auto rows = py::reinterpret_borrow<py::array>(given);
    const Index dimensions = rows.ndim();
    if (dimensions < 1 || dimensions > 2 || rows.shape(dimensions - 1) != scorer.columns())
      return py::none();
    if (holds<double>(rows)) return score<double>(rows, out, threads);
    if (holds<float>(rows)) return score<float>(rows, out, threads);
    return py::none();
  }

  template <class Cell>
  py::object score(const py::array& rows, py::handle given, int threads) const {
    const Index p = scorer.columns(), k = scorer.components();
    const Index n = rows.ndim() == 2 ? rows.shape(0) : 1;
    const bool in_c_order = is_plain(rows);
    if (!in_c_order && (rows.ndim() == 1 || rows.strides(0) <= 0 || rows.strides(1) <= 0))
      return py::none();
    if (given.is_none() ? 8.0 * n * k > always_available_bytes
                        : !(in_c_order && can_take_scores<T>(given, rows, k)))
      return py::none();
    const bool by_column = !in_c_order && rows.strides(0) < rows.strides(1);
    py::array out = given.is_none() ? new_scores<T>(rows, k, by_column)
                                    : py::reinterpret_borrow<py::array>(given);
    T* scores = static_cast<T*>(out.mutable_data());
    const bool is_short = in_c_order && (n == 1 || 1.0 * n * p * (k + 8) < 15'000);
    const bool is_done =
        is_short ? by_rows(static_cast<const Cell*>(rows.data()), n, scores)
                 : by_blocks(panel_of(rows), {scores, n, k, by_column ? 1 : k, by_column ? n : 1},
                             threads);
    return is_done ? py::object(std::move(out)) : py::none();
  }

  template <class Cell>
  bool by_rows(const Cell* cells, Index n, T* scores) const {
    const Index p = scorer.columns(), k = scorer.components();
    if (codes.occur_in(cells, n * p)) return false;
    for (Index i = 0; i < n; ++i)
      if (!scorer.score_row(cells + i * p, scores + i * k)) return false;
    return true;
  }

  bool by_blocks(Panel rows, View<T> scores, int threads) const {
    const ReleasedGil released;
    const DenseSource data = dense_source(rows, codes);
    if constexpr (std::is_same_v<T, float>)
      return scorer.score_in_float(data, scores, threads, missing);
    else
      scorer.score(data, missing, scores, threads);
    return true;
  }
};

/// Makes a Python function of a `FastScorer`. pybind11's dispatch would take as long as a short
/// row.
template <class Fast>
py::function as_function(Fast scorer) {
  constexpr auto call = [](PyObject* self, PyObject* const* arguments,
                           Py_ssize_t count) -> PyObject* {
    try {
      if (count != 3) Py_RETURN_NONE;
      const Fast& fast = *static_cast<const Fast*>(PyCapsule_GetPointer(self, nullptr));
      return fast(arguments[0], arguments[1], py::handle(arguments[2]).cast<int>()).release().ptr();
    } catch (py::error_already_set& error) {
      error.restore();
      return nullptr;
    } catch (const std::exception&) {  // The general path raises it, with the columns' labels.
      Py_RETURN_NONE;
    }
  };
  static PyMethodDef definition{"score_fast",
                                reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(+call)),
                                METH_FASTCALL, nullptr};
  const py::capsule held(new Fast(std::move(scorer)),
                         [](void* fast) { delete static_cast<Fast*>(fast); });
  PyObject* function = PyCFunction_New(&definition, held.ptr());
  if (!function) throw py::error_already_set();
  return py::reinterpret_steal<py::function>(function);
}

py::function make_fast_scorer(const py::object& owner,
                              const py::typing::Tuple<double, py::ellipsis>& missing_codes,
                              Missing missing, bool in_float) {
  const Scorer& scorer = owner.cast<const Scorer&>();
  if (in_float)
    return as_function(FastScorer<float>{owner, scorer, codes_of(missing_codes), missing});
  return as_function(FastScorer<double>{owner, scorer, codes_of(missing_codes), missing});
}

template <class T>
py::object score_on_axes_in(const py::array& rows, const py::array& mean, const py::array& axes,
                            py::handle factors) {
  if (!holds<T>(mean) || !holds<T>(axes)) return py::none();
  const Index n = rows.shape(0), k = axes.shape(0), p = axes.shape(1);
  py::array out = new_scores<T>(rows, k);
  const View<T> scores{static_cast<T*>(out.mutable_data()), n, k, k, 1};
  project_few_rows<T>({static_cast<const T*>(rows.data()), n, p, p, 1},
                      static_cast<const T*>(mean.data()),
                      {static_cast<const T*>(axes.data()), p, k, 1, p}, scores);
  if (!factors.is_none()) {
    const auto by = Aligned<double, py::array::c_style>::ensure(factors);
    if (!by || by.size() != k) return py::none();
    scale_columns(scores, by.data());
  }
  bool is_finite = true;
  if constexpr (std::is_same_v<T, float>)
    is_finite = kernels::active().copy_finite(scores.transposed(), scores.transposed());
  else
    for (Index i = 0; i < n; ++i) is_finite &= std::isfinite(scores(i, 0));
  return is_finite ? py::object(std::move(out)) : py::none();
}

/// Returns (rows − mean)·axesᵀ, with each column times any factor, and reads the k × p axes in
/// place. It returns None unless the three are plain arrays of one type, the rows are too few to
/// pay for arranging the axes or for releasing the GIL, and the scores are finite.
py::object score_on_axes(py::handle given_rows, py::handle given_mean, py::handle given_axes,
                         py::handle factors) {
  if (!is_plain(given_rows) || !is_plain(given_mean) || !is_plain(given_axes)) return py::none();
  const auto rows = py::reinterpret_borrow<py::array>(given_rows),
             mean = py::reinterpret_borrow<py::array>(given_mean),
             axes = py::reinterpret_borrow<py::array>(given_axes);
  if (rows.ndim() != 2 || mean.ndim() != 1 || axes.ndim() != 2 || rows.size() == 0 ||
      axes.size() == 0 || rows.shape(1) != axes.shape(1) || mean.size() != axes.shape(1) ||
      rows.shape(0) > 64 || (rows.shape(0) > 1 && rows.shape(0) * axes.nbytes() > 6e7))
    return py::none();
  if (holds<float>(rows)) return score_on_axes_in<float>(rows, mean, axes, factors);
  if (holds<double>(rows)) return score_on_axes_in<double>(rows, mean, axes, factors);
  return py::none();
}

}  // namespace

void bind_scoring(py::module_& module) {
  bind_record<RowModel>(module);
  py::class_<Scorer>(module, "Scorer")
      .def(py::init(&make_scorer), "standardization"_a, "weights"_a, "row_model"_a)
      .def("fold_standardization", &Scorer::fold_standardization)
      .def("score", &score, "rows"_a, "missing"_a, "out"_a, "threads"_a, "squared_distances"_a,
           without_gil())
      .def("score_in_float", &Scorer::score_in_float, "rows"_a, "out"_a, "threads"_a, "missing"_a,
           without_gil())
      .def("group_sums", &group_sums, "rows"_a, "missing"_a, "groups"_a, "weights"_a, "n_groups"_a,
           "threads"_a, without_gil());
  module.def("make_fast_scorer", &make_fast_scorer, "scorer"_a, "missing_codes"_a, "missing"_a,
             "in_float"_a);
  module.def("score_on_axes", &score_on_axes);
}

}  // namespace loadstone::python
