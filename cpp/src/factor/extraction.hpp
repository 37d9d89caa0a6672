// The extraction methods. Each is one file in extractions/.
#pragma once

#include "factor/multistart.hpp"
#include "loadstone/factor.hpp"

namespace loadstone {

// Each method searches from the uniquenesses `start`.
Minimum minres(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options);
Minimum maximum_likelihood(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options);
Minimum principal_axis(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options);

/// Minres minimises this fit function, and other methods start from it.
extern const FitFunction least_squares;

/// Runs the method that the options name, and fills in `loadings`, `converged` and `heywood`. If
/// `start` is empty, the search starts from the uniquenesses of principal components.
void extract(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options,
             Factors& result);

/// Scales the loadings of each variable whose uniqueness is bound, so that 1 − h² is the floor.
void set_to_floor(Minimum& minimum, double floor);

/// Returns 1 minus each variable's communality.
Vector uniquenesses_of(const Matrix<double>& loadings);

/// Returns 1 minus each variable's squared multiple correlation (SMC), which is 1/(R⁻¹)ᵢᵢ.
Vector one_minus_smc(const Matrix<double>& cholesky);

/// Throws InputError unless 1 ≤ factors ≤ most. `limits` names what sets that bound.
void require_factors(Index factors, Index most, const std::string& limits);

}  // namespace loadstone
