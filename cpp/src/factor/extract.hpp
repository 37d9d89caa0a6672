// The three extractions, on a correlation matrix or an operator.
#pragma once

#include "factor/reduced_spectrum.hpp"
#include "loadstone/factor.hpp"

namespace loadstone {

/// Fills in the loadings, `converged` and `heywood`. Without starting uniquenesses, it starts from
/// those of principal components.
void extract(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options,
             Factors& result);

}  // namespace loadstone
