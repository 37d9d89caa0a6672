// This driver analyses a covariance or correlation matrix that the caller supplies.
#include <cmath>

#include "data/checks.hpp"
#include "data/memory.hpp"
#include "data/rounding.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/symmetric_eigen.hpp"
#include "loadstone/errors.hpp"
#include "loadstone/pca.hpp"
#include "passes/prepared_data.hpp"
#include "pca/components.hpp"

namespace loadstone {
namespace {

void describe_columns(View<const double> matrix, const Preparation& preparation, Pca& fit) {
  const Index p = matrix.rows;
  Standardization& z = fit.standardization;
  z.center = preparation.center.values;
  for (Vector* v : {&z.center, &z.multiplier, &z.offset, &z.fill, &fit.scale, &fit.spread})
    v->resize(p);
  for (Index j = 0; j < p; ++j) {
    if (matrix(j, j) < 0) throw InputError("the matrix has a negative variance", {j});
    const double n = static_cast<double>(std::max<Index>(fit.rows_used, 2));
    const ColumnSummary column{
        .weight = n, .mean = z.center[j], .norm = std::sqrt(matrix(j, j) * (n - 1))};
    const double sd = varies_by_rounding(column, false) ? 0 : std::sqrt(matrix(j, j));
    if (sd == 0) fit.constant_columns.push_back(j);
    fit.scale[j] = scale_of(preparation.scale, j, sd);
    fit.spread[j] = sd / fit.scale[j] * sqrt_column_weight(preparation, j);
    z.multiplier[j] = sqrt_column_weight(preparation, j) / fit.scale[j];
    fit.total_variance += fit.spread[j] * fit.spread[j];
  }
}

}  // namespace

Pca pca_of_matrix(View<const double> matrix, Index observations, const PcaOptions& options) {
  const Index p = matrix.rows;
  check_shape(matrix);
  require_matrices(p, options.components > 0 && options.components < p / 4 ? 2 : 3);
  check_symmetric(matrix);
  if (observations < 0) throw InputError("the number of observations is negative");
  if (options.solver != Solver::automatic && options.solver != Solver::covariance)
    throw InputError("this solver needs rows of data; leave the choice automatic for a matrix");
  check_adjustments(options.preparation, p);

  const SerialBlas serial;
  Pca fit;
  fit.rows_used = observations;
  fit.solver = Solver::covariance;
  describe_columns(matrix, options.preparation, fit);
  const double unit = unit_of(fit.spread);
  const Index available = observations > 0 ? std::min(observations - 1, p) : p;
  const Request request = make_request(options, fit, p, available, 1 / (unit * unit));

  if (matrix.order() == Order::row_major) matrix = matrix.transposed();
  Vector multipliers = fit.standardization.multiplier;
  for (double& multiplier : multipliers) multiplier /= unit;
  for (Index j : fit.constant_columns) multipliers[j] = 0;
  auto analysed = Matrix<double>::aligned(p, p);
  for (Index j = 0; j < p; ++j) {
    for (Index i = 0; i < p; ++i) {
      analysed(i, j) = matrix(i, j) * multipliers[i] * multipliers[j];
      if (!std::isfinite(analysed(i, j))) throw InputError("the matrix is not finite", {j});
    }
  }
  const auto original =
      should_keep_gram(p) ? Matrix<double>::copy_of(analysed.view()) : Matrix<double>();
  Eigenpairs pairs = symmetric_eigen(analysed.view(), request.count, request.seed, request.threads);
  request.trim(pairs);

  // Rounding scatters the zero eigenvalues of a singular matrix to either side.
  const double noise = 5 * symmetric_eigen_rounding * pairs.values[0];
  const Index rank = std::count_if(pairs.values.begin(), pairs.values.end(),
                                   [&](double value) { return value > noise; });
  refine_tiny_entries(original.view(), pairs, rank);
  for (double& value : pairs.values) value = std::abs(value) > noise ? value * unit * unit : 0;
  fit.eigenvalues = std::move(pairs.values);
  fit.eigenvectors = std::move(pairs.vectors);
  finalize_eigenvectors(fit, rank);
  return fit;
}

}  // namespace loadstone
