// PCA and the covariance matrix.
#include "loadstone/pca.hpp"

#include <pybind11/stl.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "loadstone/covariance.hpp"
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

}  // namespace

void bind_pca(py::module_& module) {
  module.def("pca", &pca_of_rows);
  module.def("pca_of_matrix", &pca_of_array);
  module.def("covariance", &covariance_of_rows);
}

}  // namespace loadstone::python
