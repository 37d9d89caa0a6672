// Parallel analysis of rows or of a matrix: their eigenvalues, and what the draws share with them.
#include "loadstone/parallel_analysis.hpp"

#include <cmath>

#include "correlation/levels.hpp"
#include "data/checks.hpp"
#include "linalg/blas_threads.hpp"
#include "passes/prepared_data.hpp"
#include "resampling/components.hpp"
#include "resampling/verdict.hpp"

namespace loadstone {
namespace {

// The data itself is analysed on one thread, so that not even rounding depends on their number.
PcaOptions all_components(bool scale) {
  return {.preparation = {.scale = {.enabled = scale}}, .threads = 1};
}

ParallelAnalysis of_components(const Pca& fit, const Design& design,
                               const ParallelOptions& options) {
  if (!fit.constant_columns.empty())
    throw InputError("the values are constant", fit.constant_columns);
  return verdict_on_components(fit.eigenvalues, fit.spread, design, options);
}

}  // namespace

ParallelAnalysis parallel_analysis(const Source& source, const ParallelOptions& options) {
  const bool pearson = options.correlation == CorrelationMethod::pearson;
  const bool factors = options.model == RetentionModel::factors;
  if (!pearson && !options.scale) throw InputError("only Pearson's method has covariances");
  const SerialBlas serial;
  const PreparedData data = prepare_for_correlations(source, options.missing, 1);
  const Source& rows = *data.source;
  const Missing missing = data.has_missing ? options.missing : Missing::error;

  Design design{rows.rows(), rows.cols(), options.correlation,
                missing == Missing::mean ? missing : Missing::pairwise};
  Matrix<double> cells;
  if (options.permute || data.has_missing) design.cells = (cells = raw_columns(data, false)).view();
  if (factors && pearson && !data.has_missing && reduced_without_matrix(design.rows, design.cols))
    return verdict_on_factors(rows, missing, design, options);

  Correlation found;
  if (factors || !pearson) found = correlation(rows, options.correlation, missing, 1);
  design.thresholds = found.thresholds;
  const View<const double> r = found.matrix.view();
  if (factors) return verdict_on_factors(r, design, options);
  const PcaOptions all = all_components(options.scale);
  return of_components(pearson ? components_of(rows, {}, {.fit = all, .missing = missing}, all)
                               : pca_of_matrix(r, design.rows, all),
                       design, options);
}

ParallelAnalysis parallel_analysis(View<const double> matrix, Index observations,
                                   const ParallelOptions& options) {
  check_symmetric(matrix);
  if (observations < 2) throw InputError("parallel analysis needs at least two observations");
  if (options.permute || options.correlation != CorrelationMethod::pearson)
    throw InputError("permutation, and correlations other than Pearson's, need rows of data");
  const Design design{observations, matrix.cols};
  if (options.model == RetentionModel::components)
    return of_components(pca_of_matrix(matrix, observations, all_components(options.scale)), design,
                         options);
  Vector factors(matrix.cols);
  for (Index j = 0; j < matrix.cols; ++j) factors[j] = 1 / std::sqrt(matrix(j, j));
  auto r = Matrix<double>::copy_of(matrix);
  scale_columns(r.view(), factors);
  scale_columns(r.view().transposed(), factors);
  return verdict_on_factors(r.view(), design, options);
}

}  // namespace loadstone
