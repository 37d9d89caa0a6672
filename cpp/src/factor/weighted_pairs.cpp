#include "factor/weighted_pairs.hpp"

#include <cmath>

#include "correlation/thin_pairs.hpp"
#include "data/memory.hpp"
#include "factor/extraction.hpp"
#include "linalg/matrix_operator.hpp"

namespace loadstone {
namespace {

constexpr double tolerance = 1e-6;
constexpr int max_rounds = 1000;

/// An extraction can fail on an early R* and succeed later, but each failure is slow.
constexpr int max_failures = 3;

Matrix<double> blend(View<const double> r, View<const double> weights, View<const double> a) {
  Matrix<double> blended = multiply(a, a.transposed());
  for (Index j = 0; j < r.cols; ++j)
    for (Index i = j; i < r.rows; ++i)
      blended(i, j) = weights(i, j) * r(i, j) + (1 - weights(i, j)) * blended(i, j);
  mirror_lower_triangle(blended.view());
  return blended;
}

}  // namespace

WeightedFit fit_weighted_pairs(View<const double> r, const FactorOptions& options) {
  const Index p = r.rows;
  if (options.pair_counts.rows == 0 || options.convention != Convention::none) return {};
  check_pair_counts(options.pair_counts, p);
  const Matrix<double> weights = pair_weights(options.pair_counts);
  if (weights.rows() == 0) return {};
  require_matrices(p, 4);

  // A start from arbitrary values in a block of thin pairs could spend a factor on that block.
  Matrix<double> trial = blend_thin_pairs(r, options.pair_counts, options.threads);
  if (trial.rows() == 0) trial = Matrix<double>::copy_of(r);
  MatrixOperator op(trial.view(), options.threads);
  ReducedSpectrum spectrum(op, trial.view(), options.factors, options.seed);

  WeightedFit fit{Matrix<double>::copy_of(trial.view()), {}, false};
  for (int round = 0, run = 0, failures = 0; round < max_rounds; ++round) {
    Factors factors;
    extract(spectrum, std::move(fit.uniquenesses), options, factors);
    spectrum.single_start = true;  // Later rounds follow the minimum that the first one found.
    fit.uniquenesses = uniquenesses_of(factors.loadings);
    const Matrix<double> previous =
        std::exchange(fit.blended, blend(r, weights.view(), factors.loadings.view()));
    double change = 0, alignment = 0;
    for (Index j = 0; j < p; ++j) {
      for (Index i = j + 1; i < p; ++i) {
        const double step = fit.blended(i, j) - trial(i, j);
        change = std::max(change, std::abs(step));
        alignment += step * (fit.blended(i, j) - previous(i, j));
      }
    }
    fit.converged = change <= tolerance;
    if (fit.converged || (!factors.converged && ++failures == max_failures)) break;
    // Nesterov's momentum speeds up the small weights. It restarts whenever it overshoots.
    run = alignment > 0 ? run + 1 : 0;
    const double momentum = run / (run + 3.0);
    for (Index j = 0; j < p; ++j)
      for (Index i = 0; i < p; ++i)
        trial(i, j) = fit.blended(i, j) + momentum * (fit.blended(i, j) - previous(i, j));
  }
  return fit;
}

}  // namespace loadstone
