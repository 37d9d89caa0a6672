// Correlation and covariance matrices.
#include "loadstone/covariance.hpp"
#include "options.hpp"

namespace loadstone::python {

RECORD(Covariance, Covariance, FIELD(matrix), FIELD(means), FIELD(mean_remainders),
       FIELD(rows_used));

void bind_correlation(py::module_& module) {
  using enum CorrelationMethod;
  bind_enum<CorrelationMethod>(
      module, "CorrelationMethod",
      {MEMBER(pearson), MEMBER(spearman), MEMBER(polychoric), MEMBER(mixed)});
  bind_record<Correlation>(module);
  bind_record<Covariance>(module);
  module.def("correlation", &correlation, "rows"_a, "method"_a, "missing"_a, "threads"_a,
             without_gil());
  module.def("covariance", &covariance, "rows"_a, "ddof"_a, "missing"_a, "threads"_a,
             without_gil());
}

}  // namespace loadstone::python
