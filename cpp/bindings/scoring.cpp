// Scores for new rows: a general call for any data, and a fast one for a few plain rows.
#include <pybind11/typing.h>

#include "loadstone/scorer.hpp"
#include "options.hpp"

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

/// Says whether this is exactly an ndarray, in C order and aligned. A subclass may hide a mask.
bool is_plain(py::handle object) {
  constexpr int flags = py::array::c_style | int{py::detail::npy_api::NPY_ARRAY_ALIGNED_};
  return Py_TYPE(object.ptr()) == py::detail::npy_api::get().PyArray_Type_ &&
         (py::reinterpret_borrow<py::array>(object).flags() & flags) == flags;
}

/// Says whether `out` can take the scores of these rows.
bool can_take_scores(const py::array& out, const py::array& rows, Index k) {
  if (!py::array_t<double>::check_(out) || !out.writeable() || out.ndim() != rows.ndim() ||
      out.shape(out.ndim() - 1) != k || (out.ndim() == 2 && out.shape(0) != rows.shape(0)))
    return false;
  const auto a = reinterpret_cast<std::intptr_t>(out.data()),
             b = reinterpret_cast<std::intptr_t>(rows.data());
  return a + out.nbytes() <= b || b + rows.nbytes() <= a;
}

template <class T>
py::object score_few(const Scorer& scorer, const MissingCodes& codes, const py::array& rows,
                     py::handle given) {
  const Index p = scorer.columns(), k = scorer.components(), n = rows.size() / p;
  const T* cells = static_cast<const T*>(rows.data());
  if (codes.occur_in(cells, n * p)) return py::none();
  if (!given.is_none() && !is_plain(given)) return py::none();
  py::array out = !given.is_none()   ? py::reinterpret_borrow<py::array>(given)
                  : rows.ndim() == 1 ? py::array_t<double>(k)
                                     : py::array_t<double>({n, k});
  if (!given.is_none() && !can_take_scores(out, rows, k)) return py::none();
  double* scores = static_cast<double*>(out.mutable_data());
  for (Index i = 0; i < n; ++i)
    if (!scorer.score_row(cells + i * p, scores + i * k)) return py::none();
  return out;
}

/// Makes the function (rows, out) → scores. It returns None for whatever needs more care, an error
/// included, and for enough rows that the general path is faster and should release the GIL.
py::cpp_function make_fast_scorer(const py::object& owner,
                                  const py::typing::Tuple<double, py::ellipsis>& missing_codes) {
  return {[owner, &scorer = owner.cast<const Scorer&>(), codes = codes_of(missing_codes)](
              py::handle given, py::handle out) -> py::object {
    if (!is_plain(given)) return py::none();
    const auto rows = py::reinterpret_borrow<py::array>(given);
    const Index dimensions = rows.ndim();
    if (dimensions < 1 || dimensions > 2 || rows.shape(dimensions - 1) != scorer.columns() ||
        (rows.size() > scorer.columns() && rows.size() * (scorer.components() + 8) > 100'000))
      return py::none();
    if (py::array_t<double>::check_(rows)) return score_few<double>(scorer, codes, rows, out);
    if (py::array_t<float>::check_(rows)) return score_few<float>(scorer, codes, rows, out);
    return py::none();
  }};
}

}  // namespace

void bind_scoring(py::module_& module) {
  bind_record<RowModel>(module);
  py::class_<Scorer>(module, "Scorer")
      .def(py::init(&make_scorer), "standardization"_a, "weights"_a, "row_model"_a)
      .def("score", &score, "rows"_a, "missing"_a, "out"_a, "threads"_a, "squared_distances"_a,
           without_gil())
      .def("score_in_float", &Scorer::score_in_float, "rows"_a, "out"_a, "threads"_a, without_gil())
      .def("group_sums", &group_sums, "rows"_a, "missing"_a, "groups"_a, "weights"_a, "n_groups"_a,
           "threads"_a, without_gil());
  module.def("make_fast_scorer", &make_fast_scorer, "scorer"_a, "missing_codes"_a);
}

}  // namespace loadstone::python
