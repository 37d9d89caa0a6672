// Principal component analysis.
#include "options.hpp"
#include "pca/covariates.hpp"
#include "residuals.hpp"

namespace loadstone::python {

RECORD(Imputation, Pca::Imputation, FIELD(rounds), FIELD(converged), FIELD(noise));
RECORD(Pca, Pca, FIELD(eigenvalues), FIELD(eigenvectors), FIELD(total_variance),
       FIELD(standardization), FIELD(scale), FIELD_AS("column_sd", spread, false),
       OPTIONAL_FIELD(constant_columns), OPTIONAL_FIELD(matrix), FIELD(sum_of_squares),
       FIELD(rows_used), OPTIONAL_FIELD(kept_rows), OPTIONAL_FIELD(scores),
       OPTIONAL_FIELD(distances), FIELD(residual_inflation), FIELD(solver), FIELD(imputation),
       FIELD(from_correlations), FIELD(has_missing), OPTIONAL_FIELD(pair_counts),
       OPTIONAL_FIELD(sparse_pairs), OPTIONAL_FIELD(residual_inflations));

RECORD(PcaOfResiduals, PcaOfResiduals, FIELD(fit), FIELD(means), FIELD(remainders), FIELD(effects),
       FIELD(explained_share));

std::unique_ptr<Source> residual_source(py::handle residuals) {
  struct Parts {
    std::unique_ptr<Source> data;
    std::vector<Index> groups;
    Vector means, remainders;
  };
  const py::object regression = residuals.attr("regression");
  const auto parts = std::make_shared<Parts>(
      Parts{source_of(residuals.attr("rows")), residuals.attr("groups").cast<std::vector<Index>>(),
            regression.attr("means").cast<Vector>(), regression.attr("remainders").cast<Vector>()});
  const auto basis = residuals.attr("basis").cast<View<const double>>();
  const auto effects = regression.attr("effects").cast<View<const double>>();
  const Regression terms{{parts->groups, effects.cols - basis.cols, basis},
                         parts->means,
                         parts->remainders,
                         effects,
                         residuals.attr("fills_missing").cast<bool>()};
  return std::make_unique<ResidualSource>(*parts->data, terms, parts);
}

void bind_pca(py::module_& module) {
  using enum Solver;
  bind_enum<Solver>(
      module, "Solver",
      {{"auto", automatic}, MEMBER(covariance), MEMBER(gram), MEMBER(lanczos), MEMBER(qr)});
  bind_options<PcaOptions>(module);
  bind_record<Pca::Imputation>(module);
  // A saved file may lack the last fields.
  bind_record<Pca>(module, py::make_tuple(py::none(), py::none()));
  module.def("pca", &pca, "rows"_a, "options"_a, without_gil());
  bind_record<PcaOfResiduals>(module);
  module.def(
      "pca_of_residuals",
      [](const Source& rows, const PcaOptions& options, const std::vector<Index>& groups,
         Index count, View<const double> basis) {
        return pca_of_residuals(rows, options, {groups, count, basis});
      },
      "rows"_a, "options"_a, "groups"_a, "n_groups"_a, "basis"_a, without_gil());
  module.def("pca_of_matrix", &pca_of_matrix, "matrix"_a, "n_obs"_a, "options"_a, without_gil());
  module.attr("LEAST_FLOAT32_EIGENVALUE_RATIO") = least_float32_eigenvalue_ratio;
  module.attr("NEGLIGIBLE_SQUARED_DISTANCE") = negligible_squared_distance;
}

}  // namespace loadstone::python
