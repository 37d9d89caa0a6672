// The standard errors by which the bootstrap studentises each replicate's explained variances.
#pragma once

#include "loadstone/resampling.hpp"

namespace loadstone {

/// Writes, for each column of loadings, the standard error of the logarithm of the rows' variance
/// along it, by the infinitesimal jackknife. For a principal component that variance is the
/// eigenvalue. For a factor, or with missing values, it is a proxy whose error rises and falls with
/// that of the explained variance, which is all that studentising needs.
///
/// Correlations other than Pearson's do not feel the tails, so their errors are all written as 1.
void write_variance_errors(const Source& rows, const Vector& weights, const Recipe& recipe,
                           View<const double> loadings, double* errors);

}  // namespace loadstone
