// Correlation and covariance matrices.
#include "correlation/low_rank_completion.hpp"
#include "correlation/thin_pairs.hpp"
#include "data/checks.hpp"
#include "linalg/blas_threads.hpp"
#include "loadstone/covariance.hpp"
#include "options.hpp"

namespace loadstone::python {

RECORD(Covariance, Covariance, FIELD(matrix), FIELD(means), FIELD(mean_remainders),
       FIELD(rows_used));

namespace {

Matrix<double> completion(View<const double> r, View<const double> pair_counts, int threads) {
  check_correlations(r);
  check_pair_counts(pair_counts, r.rows);
  const SerialBlas serial;
  return low_rank_completion(r, pair_counts, threads);
}

}  // namespace

void bind_correlation(py::module_& module) {
  using enum CorrelationMethod;
  bind_enum<CorrelationMethod>(
      module, "CorrelationMethod",
      {MEMBER(pearson), MEMBER(spearman), MEMBER(polychoric), MEMBER(mixed)});
  bind_enum<EmptyCells>(module, "EmptyCells",
                        {{"shrunk", EmptyCells::shrunk}, {"half_row", EmptyCells::half_row}});
  bind_record<Correlation>(module);
  bind_record<Covariance>(module);
  module.def("correlation", &correlation, "rows"_a, "method"_a, "missing"_a, "threads"_a,
             "empty_cells"_a, "for_scores"_a, without_gil());
  module.def("low_rank_completion", &completion, "matrix"_a, "pair_counts"_a, "threads"_a,
             without_gil());
  module.def("thin_pair_limit", &thin_pair_limit, "pair_counts"_a);
  module.def("covariance", &covariance, "rows"_a, "ddof"_a, "missing"_a, "threads"_a,
             without_gil());
}

}  // namespace loadstone::python
