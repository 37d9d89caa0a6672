// Parallel analysis of factors puts one factor's communalities on a correlation matrix's diagonal.
#pragma once

#include <optional>

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Replaces the diagonal of a full, column-major matrix by the communalities of one minres factor.
///
/// With one factor, each loading's least-squares value given the rest is a ratio of two sums.
/// Sweeps of those take a twentieth of the time of `factor_analysis`, which needs eigenvectors at
/// each step and has no float32. Parallel analysis fits thousands of small draws, so that is the
/// reason for a second minres.
template <class T>
void put_one_factor_communalities(View<T> correlations);

/// Returns the `ranks` largest eigenvalues of ZᵀZ − I + H for wide, uncorrelated data, where H is
/// the diagonal of those communalities. Z's columns are centred and of length 1, and `gram` is the
/// lower triangle of Z·Zᵀ.
///
/// Noise gives communalities of about λ/p, which hardly change the leading eigenvectors V of ZᵀZ.
/// So the factor is fitted within their span, where the matrix is Λ − I + VᵀHV, with a relative
/// error of about 10/p². If a few variables dominate an eigenvector, the error is larger and
/// nothing is returned.
std::optional<Vector> wide_factor_eigenvalues(View<const float> z, View<const float> gram,
                                              Index ranks);

}  // namespace loadstone
