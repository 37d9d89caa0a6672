// The weights of factor scores. `ScoreBasis` explains how they are factored.
#pragma once

#include "loadstone/solution.hpp"

namespace loadstone {

/// Fills in a fit's `determinacy`, `inverted_model`, `basis`, `weights` and `scores`, as far as the
/// options ask. `correlations` is R, and `solved` is R⁻¹A; either is empty if it does not exist.
/// `rows` is null for the fit of a matrix. Throws InputError.
void add_scores(Solution& fit, View<const double> correlations, View<const double> solved,
                const Source* rows, const SolutionOptions& options);

/// Does the same for rows whose correlation matrix `r` was formed and analysed.
void add_scores_of_rows(Solution& fit, View<const double> r, const Source& data,
                        const SolutionOptions& options);

/// Returns K from AᵀB and BᵀRB, for the loadings L = A·rotation, whose factors correlate as `phi`.
Matrix<double> score_mixing(ScoreMethod method, View<const double> with_loadings,
                            View<const double> covariance, View<const double> rotation,
                            View<const double> phi);

/// Raises a symmetric matrix to a power. Zero eigenvalues stay zero, so the power −1 gives the
/// pseudo-inverse. Under any other power, negative eigenvalues become zero too.
Matrix<double> symmetric_power(Matrix<double> matrix, double exponent);

}  // namespace loadstone
