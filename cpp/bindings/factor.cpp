// Factor extraction, and the weights of factor scores.
#include "loadstone/factor.hpp"

#include <pybind11/stl.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "factor/definiteness.hpp"
#include "factor/score_weights.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/multiply.hpp"
#include "options.hpp"
#include "sources.hpp"

namespace loadstone::python {
namespace {

py::tuple of_matrix(const py::array& matrix, const py::tuple& given, double floor) {
  const View<const double> view = view_of<const double>(matrix);
  FactorOptions options = factor_options(given);
  options.uniqueness_floor = floor;
  const Exported<Factors> found(without_gil([&] { return factor_analysis(view, options); }));
  return py::make_tuple(found.array(found->loadings), found->converged, found->heywood,
                        found.optional(found->smoothed), found->dependent,
                        found.optional(found->solved));
}

py::tuple of_rows(const py::tuple& panels, std::optional<double> missing_value, int missing,
                  const py::tuple& given, double floor) {
  const auto source = source_of(panels, missing_value);
  FactorOptions options = factor_options(given);
  options.uniqueness_floor = floor;
  const Exported<Factors> found(without_gil(
      [&] { return factor_analysis(*source, static_cast<Missing>(missing), options); }));
  return py::make_tuple(found.array(found->loadings), found->converged, found->heywood,
                        found.arrays(found->standardization), found->rows_used,
                        found.array(found->multiplied), found->sum_of_squares);
}

py::tuple definiteness(const py::array& matrix, int threads) {
  const View<const double> view = view_of<const double>(matrix);
  const Exported<Definiteness> found(without_gil([&] {
    const SerialBlas serial;
    return check_definiteness(view, threads);
  }));
  return py::make_tuple(found.optional(found->cholesky), found->dependent);
}

py::array product(const py::array& left, const py::array& right) {
  const View<const double> a = view_of<const double>(left), b = view_of<const double>(right);
  if (a.cols != b.rows || (a.row_stride != 1 && a.col_stride != 1) ||
      (b.row_stride != 1 && b.col_stride != 1))
    throw py::value_error("expected contiguous matrices that can be multiplied");
  const Exported<Matrix<double>> found(without_gil([&] {
    const SerialBlas serial;
    return multiply(a, b);
  }));
  return found.array(*found);
}

py::array mixing(int method, const Table& with_loadings, const Table& covariance,
                 const Table& rotation, const Table& phi) {
  const View<const double> ab = view_of<const double>(with_loadings),
                           brb = view_of<const double>(covariance),
                           m = view_of<const double>(rotation),
                           correlations = view_of<const double>(phi);
  return array_from(
      [&] { return score_mixing(static_cast<ScoreMethod>(method), ab, brb, m, correlations); });
}

py::tuple basis(const py::array& loadings, const std::optional<py::array>& solved, bool trusted,
                Index observations, std::optional<int> method) {
  const View<const double> a = view_of<const double>(loadings),
                           b = solved ? view_of<const double>(*solved) : View<const double>{};
  std::optional<ScoreMethod> scores;
  if (method) scores = static_cast<ScoreMethod>(*method);
  const Exported<ScoreBasis> found(
      without_gil([&] { return score_basis(a, b, trusted, observations, scores); }));
  return py::make_tuple(found.array(found->solved), found->inverted_model,
                        found.optional(found->over_uniquenesses));
}

}  // namespace

void bind_factor(py::module_& module) {
  module.def("factors_of_matrix", &of_matrix);
  module.def("factors_of_rows", &of_rows);
  // NumPy's own product would leave its BLAS threads spinning, in the way of the next fit's.
  module.def("product", &product);
  module.def("likelihood_discrepancy", [](const py::array& matrix, const py::array& loadings) {
    const View<const double> r = view_of<const double>(matrix), a = view_of<const double>(loadings);
    return without_gil([&] { return likelihood_discrepancy(r, a); });
  });
  module.def("definiteness", &definiteness);
  module.attr("LEAST_UNIQUENESS") = least_uniqueness;
  module.def("score_mixing", &mixing);
  module.def("score_basis", &basis);
}

}  // namespace loadstone::python
