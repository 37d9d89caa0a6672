// The driver of a factor analysis: it correlates, extracts, rotates and scores.
#include "loadstone/solution.hpp"

#include <cmath>

#include "data/memory.hpp"
#include "factor/extraction.hpp"
#include "factor/score_weights.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {
namespace {

Solution rotate_factors(Factors factors, Index observations, const SolutionOptions& options) {
  Solution fit;
  const View<const double> a = factors.loadings.view();
  if (options.rotation && inner_product(a, a) > 0)
    fit.rotated = rotate(a, *options.rotation);
  else
    fit.rotated = {Matrix<double>::copy_of(a), identity(a.cols), identity(a.cols), std::nan("")};
  fit.uniquenesses = uniquenesses_of(factors.loadings);
  fit.unrotated = std::move(factors);
  fit.rows_used = observations;
  return fit;
}

/// Extracts and rotates. If `r` was blended or smoothed, it then refers to the outcome.
Solution fit_matrix(View<const double>& r, Index observations, const SolutionOptions& options) {
  if (observations < 0) throw InputError("the number of observations is negative");
  if (observations > 0)
    require_factors(options.extraction.factors, observations - 2, message(observations, " rows"));
  Solution fit = rotate_factors(factor_analysis(r, options.extraction), observations, options);
  if (fit.unrotated.blended.rows() > 0) r = fit.unrotated.blended.view();
  if (fit.unrotated.smoothed.rows() > 0) r = fit.unrotated.smoothed.view();
  return fit;
}

void require_fit_memory(const Source& data, const SolutionOptions& options) {
  const Index n = data.rows(), p = data.cols(), k = std::min({options.extraction.factors, n, p});
  const double scored_rows = options.scores && options.row_scores != RowScores::none ? n : 0;
  // The largest parts are a Krylov basis, the optimiser's history, and the scores.
  require_memory(8 * (p * (12.0 * k + 70) + 2 * scored_rows * k),
                 "take fewer factors or columns, or go without scores", k, " factors of ", n,
                 " rows and ", p, " columns");
}

/// Says whether the rows are wide, and can be analysed without forming their p × p matrix.
bool avoids_matrix(const Source& data, const SolutionOptions& options) {
  if (data.cols() < data.rows() || options.correlation != CorrelationMethod::pearson) return false;
  if (options.missing != Missing::pairwise ||
      !prepare_for_correlations(data, options.missing, options.extraction.threads).has_missing)
    return true;
  if (data.cols() <= options.widest_pairwise) return false;
  throw InputError(
      message("pairwise deletion needs the full matrix of ", data.cols(), " variables"), {},
      InputError::Cause::too_wide_for_pairwise);
}

}  // namespace

Solution fa(View<const double> r, Index observations, const SolutionOptions& options) {
  Solution fit = fit_matrix(r, observations, options);
  add_scores(fit, r, fit.unrotated.solved.view(), nullptr, options);
  return fit;
}

Solution fa(const Source& data, const SolutionOptions& options) {
  require_fit_memory(data, options);
  if (avoids_matrix(data, options)) {
    Factors factors = factor_analysis(data, options.missing, options.extraction);
    const Index n = factors.rows_used;
    Solution fit = rotate_factors(std::move(factors), n, options);
    fit.standardization = fit.unrotated.standardization;
    add_scores(fit, {}, {}, &data, options);
    return fit;
  }
  const int threads = options.extraction.threads;
  const bool as_r = options.extraction.convention == Convention::r;
  Correlation correlations =
      correlation(data, options.correlation, options.missing, threads,
                  as_r ? EmptyCells::half_row : EmptyCells::shrunk, options.scores.has_value());
  View<const double> r =
      (correlations.unblended.rows() > 0 ? correlations.unblended : correlations.matrix).view();
  SolutionOptions with_counts = options;
  with_counts.extraction.pair_counts = correlations.pair_counts.view();
  Solution fit = fit_matrix(r, correlations.rows_used, with_counts);
  fit.standardization = correlations.standardization;
  fit.correlations = std::move(correlations);
  add_scores_of_rows(fit, r, data, options);
  return fit;
}

}  // namespace loadstone
