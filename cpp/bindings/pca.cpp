// PCA, the covariance matrix and scoring.
#include "loadstone/pca.hpp"

#include <pybind11/stl.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "loadstone/covariance.hpp"
#include "loadstone/scorer.hpp"
#include "options.hpp"
#include "sources.hpp"

namespace loadstone::python {
namespace {

/// As the first fields of loadstone._pca.model.Model.
py::tuple exported(Pca&& result) {
  const Exported<Pca> fit(std::move(result));
  const Standardization& z = fit->standardization;
  const py::object kept =
      fit->kept_rows.empty() ? py::none() : py::object(fit.array(fit->kept_rows));
  return py::make_tuple(
      fit.array(fit->eigenvalues), fit.array(fit->eigenvectors), fit->total_variance,
      fit.array(z.center), fit.array(z.offset), fit.array(z.fill), fit.array(fit->scale),
      fit.array(fit->spread), fit->constant_columns, fit->rows_used, kept,
      fit.optional(fit->scores), fit.optional(fit->distances), static_cast<int>(fit->solver),
      fit.optional(fit->matrix), fit->sum_of_squares, fit->residual_inflation,
      py::make_tuple(fit->imputation.rounds, fit->imputation.converged, fit->imputation.noise));
}

py::tuple pca_of_rows(const py::tuple& panels, std::optional<double> missing_value,
                      const py::tuple& given) {
  const auto source = source_of(panels, missing_value);
  const PcaOptions options = pca_options(given);
  return exported(without_gil([&] { return pca(*source, options); }));
}

py::tuple pca_of_array(const py::array& matrix, Index observations, const py::tuple& given) {
  const View<const double> view = view_of<const double>(matrix);
  const PcaOptions options = pca_options(given);
  return exported(without_gil([&] { return pca_of_matrix(view, observations, options); }));
}

py::tuple covariance_of_rows(const py::tuple& panels, std::optional<double> missing_value,
                             double ddof, int missing, int threads) {
  const auto source = source_of(panels, missing_value);
  const Exported<Covariance> result(without_gil(
      [&] { return covariance(*source, ddof, static_cast<Missing>(missing), threads); }));
  return py::make_tuple(result.array(result->matrix), result.array(result->means),
                        result.array(result->mean_remainders), result->rows_used);
}

Scorer make_scorer(const py::tuple& standardization, const Table& weights,
                   const std::optional<std::pair<Table, Doubles>>& given) {
  RowModel model;
  if (given)
    model = {Matrix<double>::copy_of(view_of<const double>(given->first)),
             vector_of(given->second)};
  return {standardization_of(standardization), view_of<const double>(weights), std::move(model)};
}

void score(const Scorer& scorer, const py::tuple& panels, std::optional<double> missing_value,
           int missing, const py::array& out, int threads,
           const std::optional<py::array>& distances) {
  const auto source = source_of(panels, missing_value);
  const View<double> scores = view_of<double>(out);
  const View<double> squares = distances ? view_of<double>(*distances) : View<double>{};
  if (distances && (squares.rows != source->rows() || squares.row_stride != 1))
    throw py::value_error("the distances need a contiguous cell for each row");
  without_gil(
      [&] { scorer.score(*source, static_cast<Missing>(missing), scores, threads, squares.data); });
}

py::array group_sums(const Scorer& scorer, const py::tuple& panels,
                     std::optional<double> missing_value, int missing,
                     const py::array_t<Index, py::array::c_style | py::array::forcecast>& groups,
                     const Doubles& weights, Index count, int threads) {
  const auto source = source_of(panels, missing_value);
  return array_from([&] {
    return scorer.group_sums(*source, static_cast<Missing>(missing), span_of(groups),
                             span_of(weights), count, threads);
  });
}

}  // namespace

void bind_pca(py::module_& module) {
  module.def("pca", &pca_of_rows);
  module.def("pca_of_matrix", &pca_of_array);
  module.def("covariance", &covariance_of_rows);
  py::class_<Scorer>(module, "Scorer")
      .def(py::init(&make_scorer))
      .def("score", &score)
      .def("group_sums", &group_sums);
}

}  // namespace loadstone::python
