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
  CorrelationMethod correlation = CorrelationMethod::pearson;  ///< ignored for a matrix
  Missing missing = Missing::pairwise;                         ///< ignored for a matrix
  RowScores row_scores = RowScores::rotated;
  /// Wide rows with missing values need a p × p matrix for pairwise deletion. They are refused if
  /// they have more columns than this.
  Index widest_pairwise = std::numeric_limits<Index>::max();
};

/// Every method's score weights are B·K. The p × k basis B, which is R⁻¹A or Ψ⁻¹A, does not depend
/// on the rotation, and K is k × k. So a solution can be rotated again without the data.
struct ScoreBasis {
  ScoreMethod method = ScoreMethod::regression;
  Matrix<double> weights;        ///< B
  Matrix<double> with_loadings;  ///< AᵀB
  Matrix<double> covariance;     ///< BᵀRB
  Matrix<double> scores;         ///< the standardised rows times B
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
