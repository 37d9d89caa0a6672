// This driver refits the model by maximum likelihood, and measures its residuals and their noise.
#include "loadstone/fit_test.hpp"

#include <cmath>

#include "correlation/thin_pairs.hpp"
#include "data/checks.hpp"
#include "data/memory.hpp"
#include "factor/extraction.hpp"
#include "factor/likelihood.hpp"
#include "factor/null_moments.hpp"
#include "factor/weighted_pairs.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/eigenvalues.hpp"
#include "linalg/lapack.hpp"
#include "linalg/matrix_operator.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"

namespace loadstone {
namespace {

/// The model that is tested, and its residuals on the scale of Ψ^−½.
struct Model {
  Matrix<double> loadings, sigma, scale, residuals;
  Vector uniquenesses;
};

/// Refits by maximum likelihood, which needs no smoothing of an indefinite matrix.
Model refit(View<const double> r, View<const double> start, const CorrelationSettings& options) {
  const Index p = r.rows, k = start.cols;
  Model model{Matrix<double>::copy_of(start), {}, Matrix<double>(p, p), Matrix<double>(p, p), {}};
  if (k > 0) {
    const FactorOptions by_likelihood{.factors = k,
                                      .extraction = Extraction::maximum_likelihood,
                                      .threads = options.threads,
                                      .pair_counts = options.pair_counts};
    WeightedFit fit = fit_weighted_pairs(r, by_likelihood);
    if (fit.blended.rows() == 0)
      fit = {Matrix<double>::copy_of(r), uniquenesses_of(model.loadings)};
    MatrixOperator op(fit.blended.view(), options.threads);
    ReducedSpectrum spectrum(op, fit.blended.view(), k, 0);
    Factors factors;
    extract(spectrum, std::move(fit.uniquenesses), by_likelihood, factors);
    model.loadings = std::move(factors.loadings);
  }
  model.uniquenesses = k > 0 ? uniquenesses_of(model.loadings) : Vector(p, 1.0);
  for (double& psi : model.uniquenesses) psi = std::max(psi, least_uniqueness);
  model.sigma = implied_correlations(model.loadings.view());
  for (Index l = 0; l < p; ++l) {
    for (Index j = 0; j < p; ++j) {
      model.scale(j, l) = 1 / std::sqrt(model.uniquenesses[j] * model.uniquenesses[l]);
      model.residuals(j, l) = j == l ? 0 : (r(j, l) - model.sigma(j, l)) * model.scale(j, l);
    }
  }
  return model;
}

/// Returns ln|AAᵀ + Ψ| = ln|Ψ| + ln|I + AᵀΨ⁻¹A|.
double log_determinant(const Model& model) {
  const Index k = model.loadings.cols();
  double sum = 0;
  Vector inverses;
  for (double psi : model.uniquenesses) sum += std::log(psi), inverses.push_back(1 / psi);
  if (k == 0) return sum;
  auto weighted = Matrix<double>::copy_of(model.loadings.view());
  scale_columns(weighted.view().transposed(), inverses);
  Matrix<double> inner = identity(k);
  multiply_add(model.loadings.view().transposed(), weighted.view(), inner.view());
  lapack::cholesky(inner.view());
  for (Index c = 0; c < k; ++c) sum += 2 * std::log(inner(c, c));
  return sum;
}

/// Returns the eigenvalues of the part of the residuals that no refit could absorb.
Vector residual_eigenvalues(const Model& model, const ResidualProjection& projection) {
  const Index p = model.residuals.rows();
  MatrixBatch batch(1, p);
  copy(model.residuals.view(), batch.stacked());
  ResidualProjection::Workspace(projection).project(batch);
  Eigenvalues<double> eigenvalues;
  const std::span<const double> values = eigenvalues(batch.stacked());
  return {values.begin(), values.end()};
}

}  // namespace

FitTest test_fit(View<const double> r, View<const double> loadings, const Source* rows,
                 const CorrelationSettings& options) {
  const Index p = r.rows, k = loadings.cols;
  check_shape(loadings);
  check_correlations(r);
  const View<const double>& counts = options.pair_counts;
  if (counts.rows > 0) check_pair_counts(counts, p);
  if (loadings.rows != p || k >= p || (rows && rows->cols() != p))
    throw InputError("the loadings and the rows must match the matrix");
  if (!std::isfinite(inner_product(loadings, loadings)))
    throw InputError("the loadings must be finite");
  if (rows && options.missing == Missing::mean)
    throw InputError("filling in means distorts the correlations, so there is no test");
  require_matrices(p, 8);
  const SerialBlas serial;
  const Matrix<double> weights = pair_weights(counts);
  Model model = refit(r, loadings, options);
  const ResidualProjection projection(model.loadings.view(), model.uniquenesses, weights.view());

  FitTest test;
  test.ml_discrepancy = likelihood_discrepancy(r, model.loadings.view());
  test.residual_eigenvalues = residual_eigenvalues(model, projection);
  test.model_log_determinant = log_determinant(model);
  test.ml_loadings = std::move(model.loadings);
  if (weights.rows() > 0) {
    double sum = 0;
    for (Index l = 0; l < p; ++l)
      for (Index j = l + 1; j < p; ++j) sum += weights(j, l);
    test.mean_weight = sum / (p * (p - 1) / 2);
  }
  if (!rows) return test;

  const PreparedData data = prepare_for_correlations(*rows, options.missing, options.threads);
  if (data.source->rows() < k + 3) throw InputError("there are too few rows for a test");
  // The influence is taken at the model's correlations. The sample's would absorb part of it.
  RowInfluence influence(data, options, model.sigma.view(), std::move(model.scale));
  const NullMoments moments = null_moments(influence, data.source->rows(), projection,
                                           model.residuals.view(), options.threads);
  test.null_mean = moments.mean;
  for (double value : test.residual_eigenvalues) test.null_mean -= value * value / 2;
  test.null_variance = moments.variance;
  test.kurtosis = influence.median_kurtosis();
  return test;
}

}  // namespace loadstone
