// Fits a matrix whose entries have unequal weights w, by repeating an unweighted extraction on
// R* = w∘R + (1 − w)∘A·Aᵀ until that stops changing (Kiers 1997). For least squares the result
// minimises Σ w_ij·(r_ij − a_iᵀa_j)².
#pragma once

#include "loadstone/factor.hpp"

namespace loadstone {

struct WeightedFit {
  Matrix<double> blended;  ///< R*, whose unweighted fit is the weighted fit of R
  Vector uniquenesses;
  bool converged = true;
};

/// Weights the pairs by `options.pair_counts`. The matrix of the result is empty if all the weights
/// are 1, or under a convention. Throws InputError.
WeightedFit fit_weighted_pairs(View<const double> r, const FactorOptions& options);

}  // namespace loadstone
