// Steps that a PCA of rows and a PCA of a matrix share.
#pragma once

#include "loadstone/pca.hpp"
#include "pca/routes.hpp"

namespace loadstone {

/// What the options ask of the `available` components of `fit`, whose total variance and constant
/// columns are known. An eigenvalue of the solver is `per_variance` times a variance.
/// Throws InputError.
Request request_for(const PcaOptions& options, const Pca& fit, Index p, Index available,
                    double per_variance);

/// An eigenvector's entries are good to 1e-16, which is nothing to a variable with a tiny variance.
/// This takes those entries from M·v/λ, so that the variable's correlations are right.
void refine_tiny_entries(View<const double> matrix, Eigenpairs& pairs, Index rank);

/// Clears rounding noise from the constant columns' entries in the first `rank` eigenvectors, and
/// gives each eigenvector its conventional sign. Returns the signs applied.
Vector settle_eigenvectors(Pca& fit, Index rank);

}  // namespace loadstone
