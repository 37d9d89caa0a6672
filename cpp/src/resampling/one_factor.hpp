// Parallel analysis of factors puts one factor's communalities on a correlation matrix's diagonal.
#pragma once

#include <optional>

#include "loadstone/factor.hpp"

namespace loadstone {

/// Returns the sum of squared loadings of one factor with equal uniquenesses, given the largest
/// eigenvalue of p variables' correlations. The maximum likelihood loadings are v·√(λ − σ²), where
/// σ² is the mean of the other eigenvalues (Tipping and Bishop, 1999).
///
/// Free uniquenesses would let the factor of noise settle on one variable, with a communality near
/// 1. That would put the first threshold near 1, whatever the sample size.
inline double common_variance(double largest, Index p) {
  return p > 1 ? std::max(largest - (p - largest) / (p - 1), 0.0) : 0;
}

/// Replaces the diagonal of a full, column-major matrix by the communalities of that factor, or by
/// the squared multiple correlations where those exist and are less. They are lower bounds on the
/// true communalities, so that in a large sample the diagonal adds no factor of its own.
/// `Convention::r` takes the communalities of one minres factor instead.
template <class T>
void put_one_factor_communalities(View<T> correlations, Convention convention);

/// Returns the `ranks` largest eigenvalues of ZᵀZ − I + H for wide, uncorrelated data, where H is
/// the diagonal of those communalities. Z's columns are centred and of length 1, and `gram` is the
/// lower triangle of Z·Zᵀ.
///
/// Noise gives communalities of about λ/p, which hardly change the leading eigenvectors V of ZᵀZ.
/// So the factor is fitted within their span, where the matrix is Λ − I + VᵀHV, with a relative
/// error of about 10/p². If a few variables dominate an eigenvector, the error is larger and
/// nothing is returned.
std::optional<Vector> wide_factor_eigenvalues(View<const float> z, View<const float> gram,
                                              Index ranks, Convention convention);

}  // namespace loadstone
