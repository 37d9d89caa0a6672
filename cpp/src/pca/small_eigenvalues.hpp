// Rounding in a Gram matrix destroys its small eigenvalues, but not the span of their eigenvectors:
// a contamination of ε·λ₁/λ by a larger pair moves one by only (ε·λ₁)²/λ. So Rayleigh-Ritz on that
// span recovers them, using products with the data, which lose half as many digits.
#pragma once

#include "pca/routes.hpp"

namespace loadstone {

/// The contamination adds at most this fraction of λ₁ to a refined eigenvalue.
inline constexpr double refinement_noise = 1e-23;

/// Given every eigenpair of the cloud's Gram matrix, recomputes those from `first` on. Returns
/// false if that would cost more than `budget`.
bool refine_small_eigenvalues(const Cloud& cloud, Index first, double budget, int threads,
                              Eigenpairs& pairs);

}  // namespace loadstone
