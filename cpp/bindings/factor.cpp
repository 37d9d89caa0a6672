// Factor analysis, and what its scores and fit statistics need afterwards.
#include "factor/definiteness.hpp"
#include "factor/score_weights.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/inverse.hpp"
#include "linalg/multiply.hpp"
#include "options.hpp"

namespace loadstone::python {

RECORD(SolutionOptions, SolutionOptions, FIELD(extraction), FIELD(rotation), FIELD(scores),
       FIELD(correlation), FIELD(missing), FIELD(row_scores), FIELD(widest_pairwise),
       OPTIONAL_FIELD(pearson), OPTIONAL_FIELD(attenuation));
RECORD(Factors, Factors, FIELD(loadings), FIELD(converged), FIELD(heywood),
       OPTIONAL_FIELD(smoothed), FIELD(dependent), OPTIONAL_FIELD(multiplied),
       FIELD(sum_of_squares));
RECORD(ScoreBasis, ScoreBasis, FIELD(method), FIELD(weights), FIELD(with_loadings),
       FIELD(covariance), OPTIONAL_FIELD(scores), OPTIONAL_FIELD(with_factors),
       OPTIONAL_FIELD(expected_covariance));
RECORD(Solution, Solution, FIELD(unrotated), FIELD(rotated), FIELD(inverted_model),
       FIELD(standardization), FIELD(rows_used), FIELD(correlations), FIELD(basis),
       FIELD(determinacy));
RECORD(Definiteness, Definiteness, OPTIONAL_FIELD(cholesky), FIELD(dependent));

namespace {

Definiteness definiteness(View<const double> matrix, int threads) {
  const SerialBlas serial;
  return check_definiteness(matrix, threads);
}

Matrix<double> product(View<const double> a, View<const double> b) {
  if (a.cols != b.rows || (a.row_stride != 1 && a.col_stride != 1) ||
      (b.row_stride != 1 && b.col_stride != 1))
    throw py::value_error("expected contiguous matrices that can be multiplied");
  const SerialBlas serial;
  return multiply(a, b);
}

}  // namespace

void bind_factor(py::module_& module) {
  bind_enum<Extraction>(module, "Extraction",
                        {{"minres", Extraction::minres},
                         {"ml", Extraction::maximum_likelihood},
                         {"principal_axis", Extraction::principal_axis}});
  bind_enum<Convention>(
      module, "Convention",
      {{"none", Convention::none}, {"r", Convention::r}, {"spss", Convention::spss}});
  bind_enum<ScoreMethod>(module, "ScoreMethod",
                         {{"regression", ScoreMethod::regression},
                          {"bartlett", ScoreMethod::bartlett},
                          {"anderson", ScoreMethod::anderson},
                          {"tenberge", ScoreMethod::tenberge}});
  bind_enum<RowScores>(
      module, "RowScores",
      {{"none", RowScores::none}, {"basis", RowScores::basis}, {"rotated", RowScores::rotated}});
  bind_options<FactorOptions>(module);
  bind_options<SolutionOptions>(module);
  bind_record<Factors>(module);
  bind_record<ScoreBasis>(module);
  bind_record<Solution>(module);
  bind_record<Definiteness>(module);
  module.def("fa", py::overload_cast<const Source&, const SolutionOptions&>(&fa), "rows"_a,
             "options"_a, without_gil());
  module.def("fa_of_matrix",
             py::overload_cast<View<const double>, Index, const SolutionOptions&>(&fa), "matrix"_a,
             "n_obs"_a, "options"_a, without_gil());
  module.def("score_mixing", &score_mixing, "method"_a, "with_loadings"_a, "covariance"_a,
             "rotation"_a, "phi"_a, without_gil());
  module.def("likelihood_discrepancy", &likelihood_discrepancy, "matrix"_a, "loadings"_a,
             without_gil());
  module.def("check_definiteness", &definiteness, "matrix"_a, "threads"_a, without_gil());
  // NumPy's own product would leave its BLAS threads spinning, in the way of the next fit's.
  module.def("inverse_from_cholesky", &inverse_from_cholesky, "root"_a, "threads"_a, without_gil());
  module.def("product", &product, "a"_a, "b"_a, without_gil());
  module.attr("LEAST_UNIQUENESS") = least_uniqueness;
}

}  // namespace loadstone::python
