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
#include "resampling/column_shapes.hpp"
#include "resampling/null_matrix.hpp"
#include "resampling/row_scales.hpp"

namespace loadstone {
namespace {

/// This is what the draws need of the data. Without rows, they can only be normal.
struct NullInputs {
  Design design;
  const PreparedData* rows = nullptr;
  double sparse_cells = 0;  ///< the number of nonzero cells, if only those are to be permuted
  bool flip = false;        ///< whether random signs take the place of the permutation
};

/// Returns whether the draws go through `correlation`, or may do so.
bool needs_tables(const Design& design, bool has_missing) {
  return design.method != CorrelationMethod::pearson ||
         (has_missing && design.missing != Missing::mean);
}

/// Decides on the null, and sets `options.permute`. Returns false if no valid one is affordable.
bool choose_null(NullInputs& inputs, ParallelOptions& options) {
  // Polychoric draws are cut at the items' thresholds, so they already have their distributions.
  const bool stays_normal = options.assume_normal || options.convention == Convention::r ||
                            options.correlation == CorrelationMethod::polychoric;
  if (stays_normal && !options.permute) return true;
  const PreparedData& data = *inputs.rows;
  const bool factors = options.model == RetentionModel::factors;
  const ColumnShapes shapes =
      column_shapes(data, factors ? Adjustment{} : Adjustment{options.scale, options.scale_values});
  // Random signs keep each row's scale. They would give an ordinal item levels that it lacks.
  const bool flip = !options.permute && !is_latent(options.correlation) &&
                    row_scales_vary(shapes.sample.view(), shapes.nearly_normal);
  if (shapes.nearly_normal && !options.permute && !flip) return true;

  const double n = inputs.design.rows, p = inputs.design.cols;
  const bool pearson = options.correlation == CorrelationMethod::pearson;
  if (pearson && !data.has_missing && n > p && shapes.nonzero_cells <= std::min(n * p / 10, 2e9))
    inputs.sparse_cells = shapes.nonzero_cells;
  if (options.permute) return true;

  // A permutation copies the cells, and for tall data costs far more than a Wishart draw. So it is
  // limited in size, and large data gets fewer draws, which widens only the plausible range.
  constexpr double most_cells = 1e8, most_shuffled = 2e9, fewest_draws = 100;
  const double cells = inputs.sparse_cells > 0 ? inputs.sparse_cells : n * p;
  if (cells > most_cells) return false;
  options.permute = true, inputs.flip = flip;
  if (pearson && n > p) {
    // A sparse value is placed at random, and meets half of the others in its row.
    const double work = inputs.sparse_cells > 0 ? cells * (4 + cells / n / 2) : cells;
    options.draws.count = static_cast<Index>(
        std::min<double>(options.draws.count, std::max(fewest_draws, most_shuffled / work)));
  }
  return true;
}

/// Checks the options against the design, and returns them with no more threads than memory allows.
ParallelOptions validate_and_limit_threads(ParallelOptions options, const NullInputs& inputs,
                                           bool has_missing) {
  const Design& design = inputs.design;
  if (options.convention == Convention::spss)
    throw InputError("SPSS has no parallel analysis, so it has no convention to follow");
  if (!(options.quantile > 0 && options.quantile < 1))
    throw InputError("the quantile must be between 0 and 1");
  const bool factors = options.model == RetentionModel::factors;
  if (factors && std::min(design.rows, design.cols) < 3)
    throw InputError("parallel analysis of factors needs at least three variables and three rows");

  // In general a worker holds a data set, its levels, and the sums behind pairwise correlations.
  const double n = design.rows, p = design.cols;
  double per_thread = 32 * n * p + 48 * p * p;
  const double permuted = !options.permute          ? 0
                          : inputs.sparse_cells > 0 ? 4 * inputs.sparse_cells + n
                                                    : n * p;
  if (!needs_tables(design, has_missing)) {
    const bool wide = factors && reduced_without_matrix(design.rows, design.cols);
    const double order = factors && !wide ? p : std::min(n, p);
    per_thread = 24 * order * order + 8 * (wide || has_missing ? n * p : permuted);
  }
  Draws& draws = options.draws;
  const double shared =
      8 * std::min(n, p) * draws.count + (has_missing ? 16 * n * p : 8 * permuted);
  require_memory(shared + per_thread, "take fewer iterations, rows or variables", draws.count,
                 " draws of ", design.rows, " rows and ", design.cols, " variables");
  draws.threads = threads_that_fit(draws.threads, shared, per_thread);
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
ParallelAnalysis compare_with_null(Vector observed, const Vector& column_sd,
                                   const NullInputs& inputs, const ParallelOptions& options) {
  const NullOptions null{options.model, options.permute, column_sd, std::ssize(observed),
                         options.convention};
  check_design(inputs.design, false);
  const NullPlan plan(inputs.design, null, inputs.rows, inputs.sparse_cells > 0, inputs.flip);
  const bool standardized =
      std::ranges::all_of(column_sd, [](double sd) { return std::abs(sd - 1) <= 1e-5; });
  // Correlations are drawn in float32, and covariances in float64.
  ParallelAnalysis result =
      count_retained(std::move(observed), null_eigenvalues(plan, null.ranks, options.draws).view(),
                     options.quantile, standardized ? 1e-6 : 1e-13);
  result.rows_used = inputs.design.rows;
  result.permuted = options.permute && !inputs.flip;
  result.flipped = inputs.flip;
  result.draws = options.draws.count;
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
ParallelAnalysis factors_of_wide_rows(const NullInputs& inputs, const ParallelOptions& options) {
  const Index last_rank = max_rank(inputs.design);
  for (Index ranks = std::min<Index>(last_rank, 12);; ranks = std::min(2 * ranks, last_rank)) {
    ParallelAnalysis result = compare_with_null(
        factor_eigenvalues(*inputs.rows->source, options.missing, ranks, 1, options.convention), {},
        inputs, options);
    if (result.most_plausible < ranks || ranks == last_rank) return result;
  }
}

ParallelAnalysis analyse_rows(NullInputs inputs, const ParallelOptions& options) {
  const Source& rows = *inputs.rows->source;
  Design& design = inputs.design;
  const bool factors = options.model == RetentionModel::factors;
  if (factors && !needs_tables(design, inputs.rows->has_missing) &&
      reduced_without_matrix(design.rows, design.cols))
    return factors_of_wide_rows(inputs, options);

  Correlation correlations;
  if (factors || is_latent(options.correlation))
    correlations = correlation(rows, options.correlation, options.missing, 1);
  design.thresholds = correlations.thresholds;
  if (factors)
    return compare_with_null(
        factor_eigenvalues(correlations.matrix.view(), max_rank(design), options.convention), {},
        inputs, options);
  const Pca fit = pca(rows, all_components(options, options.missing));
  return compare_with_null(fit.eigenvalues, fit.spread, inputs, options);
}

/// Pairwise correlations of wide data need a p × p matrix for each draw, where filling in means
/// needs an n × n one. The test is valid either way, because data and draws are treated alike.
bool is_too_wide_for_pairwise(Index n, Index p, const ParallelOptions& options) {
  return options.missing == Missing::pairwise && options.convention == Convention::none &&
         options.correlation == CorrelationMethod::pearson && p >= n && p > 100;
}

}  // namespace

ParallelAnalysis parallel_analysis(const Source& source, const ParallelOptions& user_options) {
  const SerialBlas serial;
  const Index p = source.cols();
  require_memory(64.0 * p, "select fewer", p, " variables");
  ParallelOptions options = user_options;
  if (is_too_wide_for_pairwise(source.rows(), p, options)) options.missing = Missing::mean;
  const PreparedData data = prepare_for_correlations(source, options.missing, 1);
  NullInputs inputs{{data.source->rows(), p, options.correlation,
                     options.missing == Missing::mean ? Missing::mean : Missing::pairwise},
                    &data};
  const bool valid = choose_null(inputs, options);
  options = validate_and_limit_threads(options, inputs, data.has_missing);
  Matrix<double> cells;
  if (data.has_missing || (options.permute && needs_tables(inputs.design, false)))
    inputs.design.cells = (cells = raw_columns(data, false)).view();
  ParallelAnalysis result = analyse_rows(inputs, options);
  result.has_missing = data.has_missing;
  result.null_is_doubtful = !valid;
  result.filled_means = data.has_missing && options.missing != user_options.missing;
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
  const ParallelOptions options = validate_and_limit_threads(user_options, {design}, has_missing);
  ParallelAnalysis result;
  if (options.model == RetentionModel::components) {
    const Pca fit = pca_of_matrix(matrix, design.rows, all_components(options, Missing::error));
    result = compare_with_null(fit.eigenvalues, fit.spread, {design}, options);
  } else {
    Vector inverse_sd(matrix.cols);
    for (Index j = 0; j < matrix.cols; ++j) inverse_sd[j] = 1 / std::sqrt(matrix(j, j));
    auto r = Matrix<double>::copy_of(matrix);
    scale_columns(r.view(), inverse_sd);
    scale_columns(r.view().transposed(), inverse_sd);
    result = compare_with_null(factor_eigenvalues(r.view(), max_rank(design), options.convention),
                               {}, {design}, options);
  }
  result.has_missing = has_missing;
  return result;
}

}  // namespace loadstone
