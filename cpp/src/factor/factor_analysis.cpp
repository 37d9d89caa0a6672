// Factors are extracted from a correlation matrix, or from rows without forming that matrix.
#include <cmath>

#include "data/checks.hpp"
#include "data/memory.hpp"
#include "factor/correlation_operator.hpp"
#include "factor/definiteness.hpp"
#include "factor/extraction.hpp"
#include "factor/weighted_pairs.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/lapack.hpp"
#include "linalg/matrix_operator.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/small.hpp"
#include "loadstone/factor.hpp"
#include "passes/gram.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

Vector one_minus_smc(const Matrix<double>& cholesky) {
  auto inverse = Matrix<double>::copy_of(cholesky.view());
  lapack::invert_triangle(inverse.view());
  Vector psi = column_norms(inverse.view().transposed());
  for (double& value : psi) value = 1 / (value * value);
  return psi;
}

Factors factor_analysis(View<const double> r, const FactorOptions& options) {
  const Index p = r.rows;
  check_shape(r);
  require_matrices(p, 2);
  check_correlations(r);
  require_factors(options.factors, p - 1, message(p, " variables"));
  const SerialBlas serial;
  Matrix<double> packed;
  if (r.order() == Order::row_major) r = r.transposed();
  if (r.row_stride != 1) r = (packed = Matrix<double>::copy_of(r)).view();

  Factors result;
  WeightedFit weighted = fit_weighted_pairs(r, options);
  result.blended = std::move(weighted.blended);
  if (result.blended.rows() > 0) r = result.blended.view();

  Definiteness definiteness = check_definiteness(r, options.threads);
  result.dependent = std::move(definiteness.dependent);
  result.smoothed = std::move(definiteness.smoothed);
  // Smoothing shrinks the loadings, and would undo a weighted fit. There it serves only the scores.
  if (result.smoothed.rows() > 0 && result.blended.rows() == 0) r = result.smoothed.view();
  const bool definite = definiteness.cholesky.rows() > 0;

  // R and SPSS start from squared multiple correlations. With many variables, principal
  // components are as good a start, and need no inverse.
  const bool start_from_smc = definite && (p <= 200 || options.convention != Convention::none);
  MatrixOperator op(r, options.threads);
  ReducedSpectrum spectrum(op, r, options.factors, options.seed);
  Vector start = std::move(weighted.uniquenesses);
  if (start.empty() && start_from_smc) start = one_minus_smc(definiteness.cholesky);
  extract(spectrum, std::move(start), options, result);
  result.converged &= weighted.converged;

  if (!definite) return result;
  result.solved = Matrix<double>::copy_of(result.loadings.view());
  lapack::solve_by_cholesky(definiteness.cholesky.view(), result.solved.view());
  return result;
}

Factors factor_analysis(const Source& source, Missing missing, const FactorOptions& options) {
  const SerialBlas serial;
  PreparedData data = prepare_for_correlations(source, missing, options.threads);
  data.refuse_pairwise(missing);
  const Index n = data.source->rows(), p = source.cols();
  require_factors(options.factors, std::min(p - 1, n - 2),
                  message(n, " rows and ", p, " variables"));

  Factors result;
  CorrelationOperator op(data, options.threads);
  ReducedSpectrum spectrum(op, {}, options.factors, options.seed);
  // Iterating costs about five products for each step of the optimiser.
  if (p > n && op.scaled_eigenpairs_cost(options.factors) < 5 * op.cost(options.factors))
    spectrum.direct_scaled_eigenpairs = [&](const Vector& psi) {
      return op.scaled_eigenpairs(psi, options.factors);
    };
  extract(spectrum, {}, options, result);

  result.multiplied = Matrix<double>(p, options.factors);
  op.apply(result.loadings.view(), result.multiplied.view());
  // ZᵀZ and ZZᵀ have the same sum of squares. It is NaN if both are too large to form.
  result.sum_of_squares = NAN;
  if (std::min(n, p) <= 10'000) {
    const Matrix<double> smaller_gram =
        gram<double>(data.cloud(p > n ? Points::columns : Points::rows), options.threads);
    result.sum_of_squares =
        inner_product(smaller_gram.view(), smaller_gram.view()) / (data.divisor * data.divisor);
  }
  result.rows_used = n;
  result.standardization = std::move(data.standardization);
  return result;
}

}  // namespace loadstone
