// A PCA of rows that must go through their correlation matrix: under pairwise deletion, or with
// correlations other than Pearson's. The scores are the standardised rows times the eigenvectors.
#include <cmath>

#include "loadstone/scorer.hpp"
#include "pca/components.hpp"

namespace loadstone {
namespace {

void check_options(const PreparedData& data, const PcaOptions& options) {
  const Preparation& preparation = options.preparation;
  if (!preparation.center.is_estimated())
    throw InputError::about_option("center", "cannot be changed: correlations are centred already");
  if (options.correlation != CorrelationMethod::pearson && !preparation.scale.is_estimated())
    throw InputError::about_option(
        "scale", "does not apply to these correlations, which are of standardised variables");
  if (!data.weights.empty())
    throw InputError::about_option(
        "row_weights",
        "can only be used with Pearson's correlations, and with listwise "
        "deletion or mean imputation of any missing values");
}

void score_rows(const Source& rows, const PcaOptions& options, Pca& fit) {
  fit.scores = Matrix<double>(rows.rows(), fit.eigenvectors.cols(), rows.order());
  fit.distances = Matrix<double>(rows.rows(), 1);
  const std::span squares(fit.distances.view().data, rows.rows());
  Scorer(fit.standardization, fit.eigenvectors.view())
      .score(rows, options.preparation.missing, fit.scores.view(), options.threads, squares.data());
  for (double& value : squares)
    value = value <= negligible_squared_distance * fit.total_variance ? 0 : std::sqrt(value);
}

}  // namespace

Pca pca_of_correlations(PreparedData data, const PcaOptions& options) {
  check_options(data, options);
  const Preparation& preparation = options.preparation;
  Correlation correlations =
      correlation(*data.source, options.correlation, preparation.missing, options.threads);
  const Index n = correlations.rows_used, p = data.source->cols();

  // Correlations are in units of the standard deviations, whose divisor is n − 1. The matrix is
  // rescaled to the units and the divisor that the options ask for.
  Standardization z = std::move(correlations.standardization);
  const double ddof_correction = std::sqrt((n - 1) / (n - preparation.ddof));
  PcaOptions matrix_options = options;
  matrix_options.preparation.scale = {true, Vector(p)};
  Vector scale(p);
  for (Index j = 0; j < p; ++j) {
    const double sd = ddof_correction / z.multiplier[j];
    scale[j] = scale_of(preparation.scale, j, sd);
    matrix_options.preparation.scale.values[j] = scale[j] / sd;
    const double multiplier = sqrt_column_weight(preparation, j) / scale[j];
    z.offset[j] *= multiplier / std::exchange(z.multiplier[j], multiplier);
  }
  Pca fit = pca_of_matrix(correlations.matrix.view(), n, matrix_options);
  fit.matrix = std::move(correlations.matrix);
  scale_columns(fit.matrix.view(), fit.standardization.multiplier);
  scale_columns(fit.matrix.view().transposed(), fit.standardization.multiplier);
  fit.standardization = std::move(z);
  fit.scale = std::move(scale);
  fit.kept_rows = std::move(data.kept_rows);
  fit.from_correlations = true;
  fit.has_missing = correlations.has_missing;
  fit.pair_counts = std::move(correlations.pair_counts);
  fit.sparse_pairs = std::move(correlations.sparse_pairs);
  if (options.scores) score_rows(*data.source, options, fit);
  return fit;
}

}  // namespace loadstone
