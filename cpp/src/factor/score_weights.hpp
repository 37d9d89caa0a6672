// The weights of factor scores.
//
// Every method's weights are B·K. The p × k basis B, which is R⁻¹A or Ψ⁻¹A, does not depend on the
// rotation, and K is k × k. So a solution can be rotated again, scores and all, without the data.
#pragma once

#include "loadstone/factor.hpp"
#include "loadstone/solution.hpp"

namespace loadstone {

/// Whether R's smallest eigenvalues would blow up the scores, of new rows or old. `solved` is
/// R⁻¹A, and `observations` 0 if unknown.
bool inverse_is_unreliable(View<const double> loadings, View<const double> solved,
                           Index observations);

/// Ψ⁻¹A, with no uniqueness under `least`.
Matrix<double> over_uniquenesses(View<const double> loadings, Vector uniquenesses, double least);

/// (AAᵀ + Ψ)⁻¹A, to stand for R⁻¹A where R has no sound inverse.
Matrix<double> model_implied_solution(View<const double> loadings, const Vector& uniquenesses);

/// K, from AᵀB and BᵀRB, for the loadings L = A·rotation, whose factors correlate as `phi`.
Matrix<double> score_mixing(ScoreMethod method, View<const double> with_loadings,
                            View<const double> covariance, View<const double> rotation,
                            View<const double> phi);

}  // namespace loadstone
