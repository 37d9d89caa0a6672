// Parallel analysis, the bootstrap, and the null distribution of a fit.
#include "loadstone/resampling.hpp"

#include <pybind11/stl.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "options.hpp"
#include "resampling/verdict.hpp"
#include "sources.hpp"

namespace loadstone::python {
namespace {

/// The caller's tuple keeps the progress callback alive.
Draws draws_of(const py::tuple& given) {
  const auto progress = [report = py::handle(given[3].ptr())](Index done) {
    const py::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    report(done);
  };
  return {given[0].cast<Index>(), given[1].cast<std::uint64_t>(), given[2].cast<int>(), progress};
}

Design design_of(const py::tuple& given) {
  return {given[0].cast<Index>(),
          given[1].cast<Index>(),
          static_cast<CorrelationMethod>(given[2].cast<int>()),
          static_cast<Missing>(given[3].cast<int>()),
          given[4].cast<std::vector<Vector>>(),
          given[5].is_none() ? View<const double>{}
                             : view_of<const double>(given[5].cast<py::array>())};
}

py::tuple verdict(const py::tuple& of_data, bool factors, bool permute, const Doubles& spread,
                  const py::function& observed, bool on_demand, double quantile,
                  const py::tuple& given) {
  const Design design = design_of(of_data);
  const NullOptions options{factors ? RetentionModel::factors : RetentionModel::components, permute,
                            vector_of(spread)};
  const Draws draws = draws_of(given);
  const auto largest = [&](Index ranks) {
    const py::gil_scoped_acquire acquired;
    return vector_of(observed(ranks).cast<Doubles>());
  };
  const Exported<ParallelAnalysis> found(without_gil(
      [&] { return compare_with_null({largest, on_demand}, design, options, quantile, draws); }));
  return py::make_tuple(found->retained, found->least_plausible, found->most_plausible,
                        found.array(found->observed), found.array(found->means),
                        found.array(found->thresholds));
}

py::array eigenvalues_of_matrix(const py::array& matrix, Index ranks) {
  const View<const double> view = view_of<const double>(matrix);
  return array_from([&] { return factor_eigenvalues(view, ranks); });
}

py::array eigenvalues_of_rows(const py::tuple& panels, std::optional<double> missing_value,
                              int missing, Index ranks, int threads) {
  const auto source = source_of(panels, missing_value);
  return array_from(
      [&] { return factor_eigenvalues(*source, static_cast<Missing>(missing), ranks, threads); });
}

py::array discrepancies(const py::tuple& of_data, const py::array& population, const py::tuple& fit,
                        const py::tuple& given) {
  const Design design = design_of(of_data);
  const View<const double> view = view_of<const double>(population);
  const FactorOptions options = factor_options(fit);
  const Draws draws = draws_of(given);
  return array_from([&] { return null_discrepancies(design, view, options, draws); });
}

py::array replicates(const py::tuple& panels, std::optional<double> missing_value, bool factors,
                     const py::tuple& fit, int method, int missing,
                     const std::optional<py::tuple>& rotation, const py::array& reference,
                     const py::tuple& given) {
  const auto source = source_of(panels, missing_value);
  Recipe recipe{{}, static_cast<CorrelationMethod>(method), static_cast<Missing>(missing)};
  if (factors)
    recipe.fit = factor_options(fit);
  else
    recipe.fit = pca_options(fit);
  if (rotation) recipe.rotation = rotation_options(*rotation);
  const View<const double> view = view_of<const double>(reference);
  const Draws draws = draws_of(given);
  return array_from([&] { return bootstrap(*source, recipe, view, draws); });
}

}  // namespace

void bind_resampling(py::module_& module) {
  module.def("reduced_without_matrix", &reduced_without_matrix);
  module.def("compare_with_null", &verdict);
  module.def("factor_eigenvalues_of_matrix", &eigenvalues_of_matrix);
  module.def("factor_eigenvalues_of_rows", &eigenvalues_of_rows);
  module.def("null_discrepancies", &discrepancies);
  module.def("bootstrap", &replicates);
}

}  // namespace loadstone::python
