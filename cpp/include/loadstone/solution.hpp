// A factor analysis from start to finish: correlate, extract, rotate and score.
#pragma once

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

struct SolutionOptions {
  FactorOptions extraction = {};
  std::optional<RotationOptions> rotation = usual_rotation(RotationMethod::oblimin);
  std::optional<ScoreMethod> scores = ScoreMethod::regression;
  CorrelationMethod correlation = CorrelationMethod::pearson;  ///< for rows
  Missing missing = Missing::pairwise;                         ///< for rows
};

struct Solution {
  Factors unrotated;  ///< with its convergence, Heywood cases and smoothing
  Rotation rotated;   ///< by the identity, if no rotation was asked for
  Vector uniquenesses;

  /// p × k, if scores were asked for. `Scorer(standardization, weights.view())` scores new rows.
  Matrix<double> weights;
  /// Whether R had no sound inverse, so that the model's AAᵀ + Ψ stands for it in the weights.
  bool inverted_model = false;

  // From rows.
  Standardization standardization;
  Index rows_used = 0;
  Matrix<double> scores;  ///< n × k; NaN for a row that deletion left out
};

/// From rows. With no more of them than variables, Pearson's correlations need nothing p × p.
/// Throws InputError, also for Bartlett's or Anderson and Rubin's scores of a Heywood case.
Solution fa(const Source& data, const SolutionOptions& options = {});

/// From a correlation matrix of so many `observations` (0 if unknown). Throws InputError.
Solution fa(View<const double> correlations, Index observations,
            const SolutionOptions& options = {});

}  // namespace loadstone
