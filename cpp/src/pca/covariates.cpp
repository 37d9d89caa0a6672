#include "pca/covariates.hpp"

#include <cmath>

#include "passes/gram.hpp"
#include "pca/components.hpp"

namespace loadstone {

Decomposition decompose_residuals(const PreparedData& data, LeastSquares& regression,
                                  const Request& request, Solver solver) {
  if (!data.source->storage_passes()) return decompose(data, request, solver);
  const double fitted = regression.largest_fitted_eigenvalue(data);
  const double allowed = Tolerance::of(*data.source).relative / 2;
  double trace = 0, largest_column = 0;
  for (Index j = 0; j < data.source->cols(); ++j) {
    trace += data.divisor * std::pow(data.column_sd[j] / data.unit, 2);
    const double raw = regression.sd[j] * data.of_clouds().multiplier[j] / data.unit;
    largest_column = std::max(largest_column, data.divisor * raw * raw);
  }
  Standardization of_data = data.of_clouds();
  of_data.center = regression.means;
  const double least_in_float =
      least_eigenvalue_beside_means({*data.source, of_data, false, 1 / data.unit, Points::rows});
  // The smallest wanted eigenvalue is at most this, until a first try gives a closer bound.
  double smallest = request.target_sum > 0 ? trace : trace / request.count;
  for (const Shortcut shortcut : {Shortcut::in_float, Shortcut::in_double}) {
    const bool single = shortcut == Shortcut::in_float;
    // A shortcut subtracts two products, each of which errs by about rounding·‖Z‖·‖F·Eᵀ‖.
    const double rounding = single ? 1e-7 : regression.rounding();
    if ((single && !data.source->single_precision()) || rounding * fitted > allowed * smallest)
      continue;
    regression.allow(shortcut, data);
    Decomposition result = decompose(data, request, solver);
    const Vector& values = result.pairs.values;
    double error = rounding * std::sqrt(fitted * (fitted + values[0]));
    if (result.solver != Solver::lanczos) {
      // The error of an entry of a Gram matrix is in proportion to the diagonal of Z's own.
      const Cloud cloud = data.cloud(result.points);
      error += (single ? gram_error_bound<float>(cloud) : gram_error_bound<double>(cloud)) *
               (result.points == Points::rows ? std::min(largest_column, fitted) : fitted);
    }
    smallest = values[std::min(result.pairs.count(), request.rank_limit) - 1];
    const bool is_drowned = single && result.solver == Solver::lanczos && smallest < least_in_float;
    if (result.solver == Solver::qr || (error <= allowed * smallest && !is_drowned)) {
      result.residual += result.solver == Solver::qr ? 0 : error / 100;
      return result;
    }
    smallest += error;
  }
  regression.allow(Shortcut::none, data);
  return decompose(data, request, solver);
}

}  // namespace loadstone
