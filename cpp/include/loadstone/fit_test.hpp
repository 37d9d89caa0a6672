// The parts of the test of a factor model, with the correction of Satorra and Bentler (1994).
#pragma once

#include <limits>

#include "loadstone/correlation.hpp"

namespace loadstone {

/// Every part refers to the maximum-likelihood fit Σ = AAᵀ + Ψ, whichever extraction was given.
struct FitTest {
  Matrix<double> ml_loadings;  ///< A
  /// F = tr(Σ⁻¹R) − ln|Σ⁻¹R| − p. It is NaN unless R is positive definite.
  double ml_discrepancy = 0;
  /// The eigenvalues δ of Σ⁻¹R − I. Browne's (1974) reweighted least-squares discrepancy is
  /// Q = ½·Σδ², which is F's leading term. Each pair's residual is multiplied by √weight.
  Vector residual_eigenvalues;
  double mean_weight = 1;            ///< over all pairs; below 1 if their counts are very unequal
  double model_log_determinant = 0;  ///< ln|Σ|

  // Only the rows give these. For complete normal data they are about dof and 2·dof.
  double null_mean = std::numeric_limits<double>::quiet_NaN();      ///< of n·Q
  double null_variance = std::numeric_limits<double>::quiet_NaN();  ///< of n·Q
  /// This is the median variable's kurtosis, of the values that are correlated.
  double kurtosis = 0;
};

/// Tests as many factors as the p × k `loadings` have, which start the search. With no columns it
/// tests that the variables are uncorrelated. `rows` may be null. Throws InputError.
FitTest test_fit(View<const double> correlations, View<const double> loadings, const Source* rows,
                 const CorrelationSettings& options = {});

}  // namespace loadstone
