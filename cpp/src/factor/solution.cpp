// Strings the steps of a factor analysis together. Python's `fa` calls the same steps one by one,
// because its result keeps the scores' basis in order to rotate again without the data.
#include "loadstone/solution.hpp"

#include <cmath>
#include <string>

#include "factor/extract.hpp"
#include "factor/score_weights.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "loadstone/scorer.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {
namespace {

Solution rotated(Factors factors, const SolutionOptions& options) {
  Solution fit;
  const View<const double> a = factors.loadings.view();
  if (options.rotation && inner_product(a, a) > 0)
    fit.rotated = rotate(a, *options.rotation);
  else
    fit.rotated = {Matrix<double>::copy_of(a), identity(a.cols), identity(a.cols), std::nan("")};
  fit.uniquenesses = uniquenesses_of(factors.loadings);
  fit.unrotated = std::move(factors);
  return fit;
}

/// `covariance_of(B)` gives BᵀRB.
template <class CovarianceOf>
void find_weights(Solution& fit, const SolutionOptions& options, CovarianceOf covariance_of) {
  if (!options.scores) return;
  const SerialBlas serial;
  const View<const double> a = fit.unrotated.loadings.view(), solved = fit.unrotated.solved.view();
  const ScoreBasis found = score_basis(a, solved, options.extraction.convention != Convention::none,
                                       fit.rows_used, options.scores);
  const bool by_inverse = found.over_uniquenesses.rows() == 0;
  const Matrix<double>& basis = by_inverse ? found.solved : found.over_uniquenesses;
  fit.inverted_model = by_inverse && found.inverted_model;
  const Matrix<double> mixing =
      score_mixing(*options.scores, multiply(a.transposed(), basis.view()).view(),
                   covariance_of(basis.view()).view(), fit.rotated.matrix.view(),
                   fit.rotated.factor_correlations.view());
  fit.weights = multiply(basis.view(), mixing.view());
}

Solution of_wide_rows(const Source& data, Missing missing, const SolutionOptions& options) {
  Solution fit = rotated(factor_analysis(data, missing, options.extraction), options);
  fit.standardization = fit.unrotated.standardization;
  fit.rows_used = fit.unrotated.rows_used;
  find_weights(fit, options, [&](View<const double> basis) {
    Matrix<double> scores(data.rows(), basis.cols);
    Scorer(fit.standardization, basis)
        .score(data, missing, scores.view(), options.extraction.threads);
    const double root_divisor = std::sqrt(fit.rows_used - 1.0);
    for (double& score : std::span(scores.view().data, scores.rows() * scores.cols()))
      score = std::isnan(score) ? 0 : score / root_divisor;
    return multiply(scores.view().transposed(), scores.view());
  });
  return fit;
}

Solution of_correlated_rows(const Source& data, Missing missing, const SolutionOptions& options) {
  Correlation found = correlation(data, options.correlation, missing, options.extraction.threads);
  Solution fit = fa(found.matrix.view(), found.rows_used, options);
  fit.standardization = std::move(found.standardization);
  return fit;
}

}  // namespace

Solution fa(View<const double> r, Index observations, const SolutionOptions& options) {
  if (observations < 0) throw InputError("the number of observations is negative");
  if (observations > 0 && options.extraction.factors > observations - 2)
    throw InputError(std::to_string(options.extraction.factors) + " factors need two rows more, " +
                     "and there are " + std::to_string(observations));
  Solution fit = rotated(factor_analysis(r, options.extraction), options);
  fit.rows_used = observations;
  Matrix<double> packed;
  if (fit.unrotated.smoothed.rows() > 0) r = fit.unrotated.smoothed.view();
  if (r.row_stride != 1 && r.col_stride != 1) r = (packed = Matrix<double>::copy_of(r)).view();
  find_weights(fit, options, [&](View<const double> basis) {
    return multiply(basis.transposed(), multiply(r, basis).view());
  });
  return fit;
}

Solution fa(const Source& data, const SolutionOptions& options) {
  const int threads = options.extraction.threads;
  Missing missing = options.missing;
  if (missing == Missing::pairwise && data.cols() >= data.rows() &&
      !prepare_for_correlations(data, missing, threads).has_missing)
    missing = Missing::error;
  Solution fit = extracted_from_rows(data, options.correlation, missing)
                     ? of_wide_rows(data, missing, options)
                     : of_correlated_rows(data, missing, options);
  if (!options.scores) return fit;
  fit.scores = Matrix<double>(data.rows(), fit.weights.cols());
  Scorer(fit.standardization, fit.weights.view()).score(data, missing, fit.scores.view(), threads);
  return fit;
}

}  // namespace loadstone
