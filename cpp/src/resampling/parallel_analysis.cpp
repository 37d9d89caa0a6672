// This driver finds the data's eigenvalues, and compares them with those of draws like the data.
// The data is analysed on one thread, so that not even rounding depends on the number of threads.
#include "loadstone/parallel_analysis.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "correlation/levels.hpp"
#include "data/checks.hpp"
#include "data/memory.hpp"
#include "linalg/blas_threads.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {
namespace {

/// Checks the options against the design, and returns them with no more threads than memory allows.
ParallelOptions validate_and_limit_threads(ParallelOptions options, const Design& design,
                                           bool has_missing) {
  if (!(options.quantile > 0 && options.quantile < 1))
    throw InputError("the quantile must be between 0 and 1");
  const bool factors = options.model == RetentionModel::factors;
  if (factors && std::min(design.rows, design.cols) < 3)
    throw InputError("parallel analysis of factors needs at least three variables and three rows");

  // In general a worker holds a data set, its levels, and the sums behind pairwise correlations.
  const double n = design.rows, p = design.cols;
  double per_thread = 32 * n * p + 48 * p * p;
  if (design.method == CorrelationMethod::pearson && !has_missing) {
    const bool wide = factors && reduced_without_matrix(design.rows, design.cols);
    const double order = factors && !wide ? p : std::min(n, p);
    per_thread = 24 * order * order + (options.permute || wide ? 8 * n * p : 0);
  }
  Draws& draws = options.draws;
  const double shared =
      8 * std::min(n, p) * draws.count + (options.permute || has_missing ? 16 * n * p : 0);
  require_memory(shared + per_thread, "take fewer iterations, rows or variables", draws.count,
                 " draws of ", design.rows, " rows and ", design.cols, " variables");
  if (memory_limit && per_thread >= 1e7)
    draws.threads = static_cast<int>(std::clamp((memory_limit() / 2 - shared) / per_thread, 1.0,
                                                1.0 * thread_limit(draws.threads)));
  return options;
}

/// Returns quantiles at ascending levels, interpolated between order statistics (R's type 7).
std::array<double, 3> quantiles(Vector& values, const std::array<double, 3>& levels) {
  std::array<double, 3> result;
  auto unsorted = values.begin();
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const double position = std::clamp(levels[i], 0.0, 1.0) * (values.size() - 1);
    const auto below = values.begin() + static_cast<Index>(position);
    std::nth_element(std::exchange(unsorted, below), below, values.end());
    const double above =
        below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
    result[i] = std::lerp(*below, above, position - std::floor(position));
  }
  return result;
}

/// `simulated` has a row for each rank, and a column for each draw. An eigenvalue that exceeds its
/// threshold by a relative amount below `tie_tolerance` is a tie, and is not retained.
ParallelAnalysis count_retained(Vector observed, View<const double> simulated, double quantile,
                                double tie_tolerance) {
  // The plausible range is two Monte Carlo standard errors, √(q·(1 − q)/draws), either side of q.
  const double margin = 2 * std::sqrt(quantile * (1 - quantile) / simulated.cols);
  ParallelAnalysis result;
  Vector draws(simulated.cols);
  for (Index rank = 0; rank < simulated.rows; ++rank) {
    for (Index draw = 0; draw < simulated.cols; ++draw) draws[draw] = simulated(rank, draw);
    result.means.push_back(std::reduce(draws.begin(), draws.end()) / simulated.cols);
    const auto [low, middle, high] =
        quantiles(draws, {quantile - margin, quantile, quantile + margin});
    result.thresholds.push_back(middle);
    const auto count_if_above = [&](Index& count, double threshold) {
      if (count == rank && observed[rank] > threshold + tie_tolerance * std::abs(threshold))
        ++count;
    };
    count_if_above(result.retained, middle);
    count_if_above(result.least_plausible, high);
    count_if_above(result.most_plausible, low);
  }
  result.observed = std::move(observed);
  return result;
}

Index max_rank(const Design& design) { return std::min(design.rows - 1, design.cols); }

/// `column_sd` is empty for factors, which are always of standardised variables.
ParallelAnalysis compare_with_null(Vector observed, const Vector& column_sd, const Design& design,
                                   const ParallelOptions& options) {
  const NullOptions null{options.model, options.permute, column_sd, std::ssize(observed)};
  const bool standardized =
      std::ranges::all_of(column_sd, [](double sd) { return std::abs(sd - 1) <= 1e-5; });
  // Correlations are drawn in float32, and covariances in float64.
  ParallelAnalysis result =
      count_retained(std::move(observed), null_eigenvalues(design, null, options.draws).view(),
                     options.quantile, standardized ? 1e-6 : 1e-13);
  result.rows_used = design.rows;
  result.standardized = standardized;
  return result;
}

PcaOptions all_components(const ParallelOptions& options, Missing missing) {
  return {.preparation = {.scale = {options.scale, options.scale_values}, .missing = missing},
          .scores = false,
          .threads = 1,
          .correlation = options.correlation};
}

/// Each further eigenvalue of wide rows is costly, so more are found only while all are retained.
ParallelAnalysis factors_of_wide_rows(const Source& rows, const Design& design,
                                      const ParallelOptions& options) {
  const Index last_rank = max_rank(design);
  for (Index ranks = std::min<Index>(last_rank, 12);; ranks = std::min(2 * ranks, last_rank)) {
    ParallelAnalysis result =
        compare_with_null(factor_eigenvalues(rows, Missing::error, ranks, 1), {}, design, options);
    if (result.most_plausible < ranks || ranks == last_rank) return result;
  }
}

ParallelAnalysis analyse_rows(const PreparedData& data, Design design,
                              const ParallelOptions& options) {
  const Source& rows = *data.source;
  const bool factors = options.model == RetentionModel::factors;
  if (factors && options.correlation == CorrelationMethod::pearson && !data.has_missing &&
      reduced_without_matrix(design.rows, design.cols))
    return factors_of_wide_rows(rows, design, options);

  Correlation correlations;
  if (factors || is_latent(options.correlation))
    correlations = correlation(rows, options.correlation, options.missing, 1);
  design.thresholds = correlations.thresholds;
  if (factors)
    return compare_with_null(factor_eigenvalues(correlations.matrix.view(), max_rank(design)), {},
                             design, options);
  const Pca fit = pca(rows, all_components(options, options.missing));
  return compare_with_null(fit.eigenvalues, fit.spread, design, options);
}

}  // namespace

ParallelAnalysis parallel_analysis(const Source& source, const ParallelOptions& options) {
  const SerialBlas serial;
  require_memory(64.0 * source.cols(), "select fewer", source.cols(), " variables");
  const PreparedData data = prepare_for_correlations(source, options.missing, 1);
  Design design{data.source->rows(), source.cols(), options.correlation,
                options.missing == Missing::mean ? Missing::mean : Missing::pairwise};
  const ParallelOptions limited = validate_and_limit_threads(options, design, data.has_missing);
  Matrix<double> cells;
  if (options.permute || data.has_missing) design.cells = (cells = raw_columns(data, false)).view();
  ParallelAnalysis result = analyse_rows(data, design, limited);
  result.has_missing = data.has_missing;
  return result;
}

ParallelAnalysis parallel_analysis(View<const double> matrix, const Design& design,
                                   const ParallelOptions& user_options) {
  check_symmetric(matrix);
  if (design.cols != matrix.cols) throw InputError("the design must have the matrix's variables");
  if (design.rows < 2) throw InputError("parallel analysis needs at least two observations");
  if (user_options.permute || user_options.correlation != CorrelationMethod::pearson)
    throw InputError("permutation, and correlations other than Pearson's, need rows of data");
  refuse_constant_columns(indices_where(matrix.cols, [&](Index j) { return matrix(j, j) == 0; }));
  const bool has_missing = design.cells.rows > 0;
  const ParallelOptions options = validate_and_limit_threads(user_options, design, has_missing);
  ParallelAnalysis result;
  if (options.model == RetentionModel::components) {
    const Pca fit = pca_of_matrix(matrix, design.rows, all_components(options, Missing::error));
    result = compare_with_null(fit.eigenvalues, fit.spread, design, options);
  } else {
    Vector inverse_sd(matrix.cols);
    for (Index j = 0; j < matrix.cols; ++j) inverse_sd[j] = 1 / std::sqrt(matrix(j, j));
    auto r = Matrix<double>::copy_of(matrix);
    scale_columns(r.view(), inverse_sd);
    scale_columns(r.view().transposed(), inverse_sd);
    result = compare_with_null(factor_eigenvalues(r.view(), max_rank(design)), {}, design, options);
  }
  result.has_missing = has_missing;
  return result;
}

}  // namespace loadstone
