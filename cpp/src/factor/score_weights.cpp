#include "factor/score_weights.hpp"

#include <cmath>
#include <numbers>

#include "data/checks.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/eigenvalues.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "loadstone/scorer.hpp"

namespace loadstone {
namespace {

/// Returns M·(MᵀSM)^exponent.
Matrix<double> normalized(View<const double> m, View<const double> s, double exponent) {
  return multiply(
      m, symmetric_power(multiply(m.transposed(), multiply(s, m).view()), exponent).view());
}

/// Says whether R⁻¹ would inflate the scores: if n < 2p, or AᵀR⁻¹A far exceeds its bound of 1.
bool inverse_is_unreliable(View<const double> loadings, View<const double> solved,
                           Index observations) {
  if (observations > 0 && observations < 2 * loadings.rows) return true;
  Matrix<double> determinacy = multiply(loadings.transposed(), solved);
  return largest_eigenpairs(determinacy.view(), 1).values[0] > 1.5;
}

Matrix<double> divide_by_uniquenesses(View<const double> loadings, Vector uniquenesses,
                                      double floor) {
  for (double& value : uniquenesses) value = 1 / std::max(value, floor);
  auto weighted = Matrix<double>::copy_of(loadings);
  scale_columns(weighted.view().transposed(), uniquenesses);
  return weighted;
}

/// Returns (AAᵀ + Ψ)⁻¹A, which by Woodbury's identity is Ψ⁻¹A·(I + AᵀΨ⁻¹A)⁻¹.
Matrix<double> model_implied_basis(View<const double> loadings, const Vector& uniquenesses) {
  const Matrix<double> weighted = divide_by_uniquenesses(loadings, uniquenesses, least_uniqueness);
  Matrix<double> inner = identity(loadings.cols);
  multiply_add(loadings.transposed(), weighted.view(), inner.view());
  return multiply(weighted.view(), symmetric_power(std::move(inner), -1).view());
}

/// Returns Ψ⁻¹A, the basis of Bartlett's and of Anderson and Rubin's scores.
Matrix<double> bartlett_basis(View<const double> loadings, const Vector& psi) {
  refuse_columns(loadings.rows,
                 "Bartlett and Anderson-Rubin scores need positive uniquenesses (take regression "
                 "scores, or fewer factors), and there is a Heywood case",
                 [&](Index i) { return psi[i] <= 0; });
  return divide_by_uniquenesses(loadings, psi, 0);
}

/// Returns BᵀRB from R or, if that was never formed, from the scores of the rows that were used.
Matrix<double> score_covariance(const ScoreBasis& basis, View<const double> r, Index rows_used) {
  const View<const double> b = basis.weights.view();
  Matrix<double> packed;
  if (r.rows > 0) {
    if (r.row_stride != 1 && r.col_stride != 1) r = (packed = Matrix<double>::copy_of(r)).view();
    return multiply(b.transposed(), multiply(r, b).view());
  }
  packed = Matrix<double>::copy_of(basis.scores.view());
  for (double& score : std::span(packed.view().data, packed.rows() * packed.cols()))
    score = std::isnan(score) ? 0 : score / std::sqrt(rows_used - 1.0);
  return multiply(packed.view().transposed(), packed.view());
}

/// Returns Bᵀ(AAᵀ + Ψ)B.
Matrix<double> model_covariance(const ScoreBasis& basis, const Vector& uniquenesses) {
  auto weighted = Matrix<double>::copy_of(basis.weights.view());
  Vector psi = uniquenesses;
  for (double& value : psi) value = std::max(value, least_uniqueness);
  scale_columns(weighted.view().transposed(), psi);
  Matrix<double> covariance = multiply(basis.weights.view().transposed(), weighted.view());
  multiply_add(basis.with_loadings.view().transposed(), basis.with_loadings.view(),
               covariance.view());
  return covariance;
}

/// Returns the correlations of the observed values with the unrotated factors.
Matrix<double> observed_loadings(const Solution& fit, const SolutionOptions& options) {
  const Index p = std::ssize(fit.uniquenesses);
  check_shape(options.pearson);
  Vector scales = options.attenuation;
  if (options.pearson.rows != p || options.pearson.cols != p || std::ssize(scales) != p)
    throw InputError("Pearson's correlations and the attenuations must be of the same variables");
  // The attenuation of ranks is that of weak correlations. A strong ρ is 2·sin(π·ρ_s/6).
  for (Index i = 0; options.correlation == CorrelationMethod::spearman && i < p; ++i) {
    const double angle = std::numbers::pi / 6 * (1 - fit.uniquenesses[i]);
    if (angle > 0) scales[i] *= std::sqrt(std::sin(angle) / angle);
  }
  auto loadings = Matrix<double>::copy_of(fit.unrotated.loadings.view());
  scale_columns(loadings.view().transposed(), scales);
  return loadings;
}

/// Fills in the basis's covariances, with itself and with the factors.
void add_moments(ScoreBasis& basis, const Solution& fit, View<const double> r, bool solves_r,
                 const SolutionOptions& options) {
  const View<const double> b = basis.weights.view();
  const auto copied = [](const Matrix<double>& m) { return Matrix<double>::copy_of(m.view()); };
  basis.with_loadings = multiply(fit.unrotated.loadings.view().transposed(), b);
  if (options.pearson.rows > 0 && options.extraction.convention == Convention::none) {
    basis.with_factors = multiply(observed_loadings(fit, options).view().transposed(), b);
    basis.covariance = score_covariance(basis, options.pearson, fit.rows_used);
    basis.expected_covariance = copied(basis.covariance);
    return;
  }
  basis.with_factors = copied(basis.with_loadings);
  // If B is R⁻¹A, then BᵀRB equals AᵀB.
  basis.covariance =
      solves_r ? copied(basis.with_loadings) : score_covariance(basis, r, fit.rows_used);
  basis.expected_covariance =
      fit.inverted_model ? model_covariance(basis, fit.uniquenesses) : copied(basis.covariance);
}

}  // namespace

Matrix<double> symmetric_power(Matrix<double> matrix, double exponent) {
  Eigenpairs pairs = largest_eigenpairs(matrix.view(), matrix.rows());
  const double negligible = 1e-14 * pairs.values[0];
  for (double& value : pairs.values)
    value = (exponent == -1 ? std::abs(value) : value) > negligible ? std::pow(value, exponent) : 0;
  auto scaled = Matrix<double>::copy_of(pairs.vectors.view());
  scale_columns(scaled.view(), pairs.values);
  return multiply(scaled.view(), pairs.vectors.view().transposed());
}

void add_scores(Solution& fit, View<const double> correlations, View<const double> solved,
                const Source* rows, const SolutionOptions& options) {
  const SerialBlas serial;
  const View<const double> a = fit.unrotated.loadings.view();
  // Under a convention R⁻¹ is used whenever it exists, as it is in R and SPSS.
  fit.inverted_model = solved.rows == 0 || (options.extraction.convention == Convention::none &&
                                            inverse_is_unreliable(a, solved, fit.rows_used));
  ScoreBasis basis;
  basis.weights = fit.inverted_model ? model_implied_basis(a, fit.uniquenesses)
                                     : Matrix<double>::copy_of(solved);
  fit.determinacy = multiply(a.transposed(), basis.weights.view());
  if (!options.scores) return;

  const ScoreMethod method = basis.method = *options.scores;
  const bool by_uniquenesses = method == ScoreMethod::bartlett || method == ScoreMethod::anderson;
  if (by_uniquenesses) basis.weights = bartlett_basis(a, fit.uniquenesses);
  if (rows && (options.row_scores != RowScores::none || correlations.rows == 0)) {
    basis.scores = Matrix<double>(rows->rows(), a.cols, rows->order());
    Scorer(fit.standardization, basis.weights.view())
        .score(*rows, options.missing, basis.scores.view(), options.extraction.threads);
  }
  add_moments(basis, fit, correlations, !by_uniquenesses && !fit.inverted_model, options);
  if (options.row_scores == RowScores::rotated) {
    const Matrix<double> mixing =
        score_mixing(method, basis.with_loadings.view(), basis.covariance.view(),
                     fit.rotated.matrix.view(), fit.rotated.factor_correlations.view());
    fit.weights = multiply(basis.weights.view(), mixing.view());
    if (rows) fit.scores = multiply(basis.scores.view(), mixing.view());
  }
  fit.basis = std::move(basis);
}

void add_scores_of_rows(Solution& fit, View<const double> r, const Source& data,
                        const SolutionOptions& options) {
  const Convention convention = options.extraction.convention;
  const Matrix<double>& pearson = fit.correlations.pearson;
  if (convention != Convention::r || !is_latent(options.correlation) || !options.scores) {
    SolutionOptions with_observed = options;
    with_observed.pearson = pearson.view();
    with_observed.attenuation = fit.correlations.attenuation;
    add_scores(fit, r, fit.unrotated.solved.view(), &data, with_observed);
    return;
  }
  // psych weights the raw scores by Pearson's correlations, whichever were analysed.
  const SerialBlas serial;
  const Matrix<double> inverse = symmetric_power(Matrix<double>::copy_of(pearson.view()), -1);
  add_scores(fit, pearson.view(), multiply(inverse.view(), fit.unrotated.loadings.view()).view(),
             &data, options);
}

Matrix<double> score_mixing(ScoreMethod method, View<const double> with_loadings,
                            View<const double> covariance, View<const double> rotation,
                            View<const double> phi) {
  for (const View<const double>& square : {with_loadings, covariance, rotation, phi})
    if (phi.rows == 0 || square.rows != phi.rows || square.cols != phi.rows)
      throw InputError("the score weights and the rotation differ in their number of factors");
  const SerialBlas serial;
  switch (method) {
    case ScoreMethod::regression:  // W = R⁻¹·L·Φ
      return multiply(rotation, phi);
    case ScoreMethod::bartlett:  // W = Ψ⁻¹L·(LᵀΨ⁻¹L)⁻¹
      return normalized(rotation, with_loadings, -1);
    case ScoreMethod::anderson:  // The scores are whitened, so that WᵀRW = I.
      return normalized(rotation, covariance, -0.5);
    case ScoreMethod::tenberge: {  // The scores are whitened and then multiplied by Φ^½.
      const Matrix<double> root = symmetric_power(Matrix<double>::copy_of(phi), 0.5);
      const Matrix<double> rotated_root = multiply(rotation, root.view());
      return multiply(normalized(rotated_root.view(), covariance, -0.5).view(), root.view());
    }
  }
  throw InputError("unknown score method");
}

}  // namespace loadstone
