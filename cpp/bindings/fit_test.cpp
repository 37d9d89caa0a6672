// The test of a factor model's fit.
#include "loadstone/fit_test.hpp"

#include "options.hpp"

namespace loadstone::python {

RECORD(CorrelationSettings, CorrelationSettings, FIELD(method), FIELD(missing),
       OPTIONAL_FIELD(pair_counts), FIELD(thresholds), FIELD(threads));
RECORD(FitTest, FitTest, FIELD(ml_loadings), FIELD(ml_discrepancy), FIELD(residual_eigenvalues),
       FIELD(mean_weight), FIELD(model_log_determinant), FIELD(null_mean), FIELD(null_variance),
       FIELD(kurtosis));

namespace {

FitTest test_with_rows(View<const double> matrix, View<const double> loadings, const Source& rows,
                       const CorrelationSettings& options) {
  return test_fit(matrix, loadings, &rows, options);
}

FitTest test_without_rows(View<const double> matrix, View<const double> loadings,
                          const CorrelationSettings& options) {
  return test_fit(matrix, loadings, nullptr, options);
}

}  // namespace

void bind_fit_test(py::module_& module) {
  bind_options<CorrelationSettings>(module);
  bind_record<FitTest>(module);
  module.def("test_fit", &test_with_rows, "matrix"_a, "loadings"_a, "rows"_a, "options"_a,
             without_gil());
  module.def("test_fit_of_matrix", &test_without_rows, "matrix"_a, "loadings"_a, "options"_a,
             without_gil());
}

}  // namespace loadstone::python
