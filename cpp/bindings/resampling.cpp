// Parallel analysis, NEST, the bootstrap, and the null distribution of a fit's discrepancy.
#include <pybind11/functional.h>

#include "loadstone/nest.hpp"
#include "loadstone/parallel_analysis.hpp"
#include "options.hpp"

namespace loadstone::python {

// Ctrl-C is noticed when the core calls Python's `progress`.
RECORD(Draws, Draws, FIELD_AS("iterations", count, false), FIELD(seed), FIELD(threads),
       FIELD(progress));
RECORD(Design, Design, FIELD(rows), FIELD(cols), FIELD(method), FIELD(missing), FIELD(thresholds),
       OPTIONAL_FIELD(cells));
RECORD(ParallelOptions, ParallelOptions, FIELD(model), FIELD(quantile), FIELD(scale), FIELD(draws),
       FIELD(permute), FIELD(correlation), FIELD(missing), OPTIONAL_FIELD(scale_values),
       FIELD(assume_normal), FIELD(convention));
RECORD(ParallelAnalysis, ParallelAnalysis, FIELD(retained), FIELD(least_plausible),
       FIELD(most_plausible), FIELD(observed), FIELD(means), FIELD(thresholds), FIELD(rows_used),
       FIELD(has_missing), FIELD(standardized), FIELD(permuted), FIELD(null_is_doubtful),
       FIELD(draws), FIELD(filled_means), FIELD(flipped));
RECORD(NestOptions, NestOptions, FIELD(quantile), FIELD(draws), FIELD(missing));
RECORD(Nest, Nest, FIELD(factors), FIELD(close), FIELD(p_values));
RECORD(Recipe, Recipe, FIELD(fit), FIELD(method), FIELD(missing), FIELD(rotation));

void bind_resampling(py::module_& module) {
  using enum RetentionModel;
  bind_enum<RetentionModel>(module, "RetentionModel", {MEMBER(components), MEMBER(factors)});
  bind_record<Draws>(module);
  bind_record<Design>(module);
  bind_options<ParallelOptions>(module);
  bind_record<ParallelAnalysis>(module);
  bind_options<NestOptions>(module);
  bind_record<Nest>(module);
  bind_record<Recipe>(module);
  module.def("nest", py::overload_cast<const Source&, const NestOptions&>(&nest), "rows"_a,
             "options"_a, without_gil());
  module.def("nest_of_matrix",
             py::overload_cast<View<const double>, const Design&, const NestOptions&>(&nest),
             "matrix"_a, "design"_a, "options"_a, without_gil());
  module.def("parallel_analysis",
             py::overload_cast<const Source&, const ParallelOptions&>(&parallel_analysis), "rows"_a,
             "options"_a, without_gil());
  module.def("parallel_analysis_of_matrix",
             py::overload_cast<View<const double>, const Design&, const ParallelOptions&>(
                 &parallel_analysis),
             "matrix"_a, "design"_a, "options"_a, without_gil());
  module.def("bootstrap", &bootstrap, "rows"_a, "recipe"_a, "reference"_a, "draws"_a,
             without_gil());
}

}  // namespace loadstone::python
