// A factor analysis from start to finish: correlate, extract, rotate and score.
#pragma once

#include <limits>
#include <optional>

#include "loadstone/correlation.hpp"
#include "loadstone/factor.hpp"
#include "loadstone/rotation.hpp"

namespace loadstone {

enum class ScoreMethod {
  regression,  ///< W = R⁻¹LΦ
  bartlett,    ///< unbiased: WᵀL = I
  anderson,    ///< Anderson and Rubin's, which are uncorrelated: WᵀRW = I
  tenberge,    ///< ten Berge's, which correlate as the factors do: WᵀRW = Φ
};

/// This says which scores of the fitted rows to compute.
enum class RowScores {
  none,     ///< as few as possible; the score weights of wide rows still need `basis.scores`
  basis,    ///< only `basis.scores`, for a caller that will apply rotations of its own
  rotated,  ///< `weights` and `scores` too
};

struct SolutionOptions {
  FactorOptions extraction = {};
  std::optional<RotationOptions> rotation = usual_rotation(RotationMethod::oblimin);
  std::optional<ScoreMethod> scores = ScoreMethod::regression;
  CorrelationMethod correlation = CorrelationMethod::pearson;  ///< for a matrix, how it was made
  Missing missing = Missing::pairwise;                         ///< ignored for a matrix
  RowScores row_scores = RowScores::rotated;
  /// Wide rows with missing values need a p × p matrix for pairwise deletion. They are refused if
  /// they have more columns than this.
  Index widest_pairwise = std::numeric_limits<Index>::max();

  // These two fields are for a matrix of rank or latent correlations, whose scores will be sums of
  // the observed values. The fit of rows finds them for itself.
  View<const double> pearson = {};  ///< the correlations of the observed values
  Vector attenuation = {};  ///< each variable's loadings as observed, over those as analysed
};

/// Every method's score weights are B·K. The p × k basis B, which is R⁻¹A or Ψ⁻¹A, does not depend
/// on the rotation, and K is k × k. So a solution can be rotated again without the data.
struct ScoreBasis {
  ScoreMethod method = ScoreMethod::regression;
  Matrix<double> weights;        ///< B
  Matrix<double> with_loadings;  ///< AᵀB
  Matrix<double> covariance;     ///< BᵀRB, with Pearson's R whichever was analysed
  Matrix<double> scores;         ///< the standardised rows times B

  // The squared correlation of a score with its factor follows from these two.
  Matrix<double> with_factors;         ///< the covariances of the unrotated factors with `scores`
  Matrix<double> expected_covariance;  ///< `covariance`, or the model's if R is unreliable
};

struct Solution {
  Factors unrotated;  ///< with its convergence, Heywood cases and smoothing
  Rotation rotated;   ///< by the identity, if no rotation was asked for
  Vector uniquenesses;

  /// These are the p × k score weights, if scores were asked for. `Scorer(standardization,
  /// weights.view())` scores new rows.
  Matrix<double> weights;
  /// This is true if R had no reliable inverse, so that the model's AAᵀ + Ψ replaced it.
  bool inverted_model = false;

  // Only the fit of rows sets the next four fields, although a matrix can state `rows_used`.
  Standardization standardization;
  Index rows_used = 0;
  Matrix<double> scores;     ///< n × k; NaN for a row that deletion left out
  Correlation correlations;  ///< with an empty matrix if the rows were wide

  ScoreBasis basis;            ///< if scores were asked for
  Matrix<double> determinacy;  ///< AᵀR⁻¹A
};

/// Fits rows of data. If n ≤ p, Pearson's correlations are analysed without a p × p matrix. Throws
/// InputError, also for Bartlett's or Anderson and Rubin's scores of a Heywood case.
Solution fa(const Source& data, const SolutionOptions& options = {});

/// Fits a correlation matrix. `observations` is its sample size, or 0. Throws InputError.
Solution fa(View<const double> correlations, Index observations,
            const SolutionOptions& options = {});

}  // namespace loadstone
