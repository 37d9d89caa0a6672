// Correlation matrices.
#include "loadstone/correlation.hpp"

#include <pybind11/stl.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "sources.hpp"

namespace loadstone::python {

void bind_correlation(py::module_& module) {
  module.def("correlation", [](const py::tuple& panels, std::optional<double> missing_value,
                               int method, int missing, int threads) {
    const auto source = source_of(panels, missing_value);
    const Exported<Correlation> found(without_gil([&] {
      return correlation(*source, static_cast<CorrelationMethod>(method),
                         static_cast<Missing>(missing), threads);
    }));
    return py::make_tuple(found.array(found->matrix), found->rows_used,
                          found.optional(found->pair_counts), found->thresholds,
                          found.arrays(found->standardization));
  });
}

}  // namespace loadstone::python
