// These are the steps from which the drivers of a PCA are built.
#pragma once

#include "loadstone/pca.hpp"
#include "passes/prepared_data.hpp"
#include "pca/routes.hpp"

namespace loadstone {

/// Turns the options into a request, or throws InputError. `fit` must have its total variance and
/// constant columns. The solver's eigenvalues are `per_variance` times variances.
Request make_request(const PcaOptions& options, const Pca& fit, Index p, Index available,
                     double per_variance);

/// An eigenvector's entries have absolute errors of 1e-16, which swamp those of a variable with a
/// tiny variance. This recomputes such entries as M·v/λ, to keep its correlations accurate.
void refine_tiny_entries(View<const double> matrix, Eigenpairs& pairs, Index rank);

/// Clears rounding noise from the constant columns' entries in the first `rank` eigenvectors, and
/// gives each eigenvector its conventional sign. Returns the signs applied.
Vector finalize_eigenvectors(Pca& fit, Index rank);

/// Fits rows whose correlation matrix must be computed first. Throws InputError.
Pca pca_of_correlations(PreparedData data, const PcaOptions& options);

/// Tries the route that `solver` names, or the cheapest, and then others to meet the tolerance.
Decomposition decompose(const PreparedData& data, const Request& request, Solver solver);

/// Fits rows whose missing values are imputed from the components. Throws InputError.
Pca iterative_pca(const Source& source, const PcaOptions& options);

/// Returns the relative growth of the squared residuals when each row is scaled by leave-one-out
/// standard deviations. It is about (kurtosis − 1)/n, so a sample of the columns estimates it well.
/// There is one value for each number of components up to the fit's, so that it can be truncated.
Vector residual_inflations(const PreparedData& data, const Pca& fit);

}  // namespace loadstone
