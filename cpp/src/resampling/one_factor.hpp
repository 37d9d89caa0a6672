// The diagonal that parallel analysis of factors puts on a correlation matrix.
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

/// The `ranks` largest eigenvalues of ZᵀZ − I + H, where H has one minres factor's communalities on
/// its diagonal. Z's columns are centred and of length 1, and `gram` is the lower triangle of Z·Zᵀ.
///
/// Noise gives communalities of about λ/p, which hardly turn the leading eigenvectors V of ZᵀZ. So
/// the factor is fitted within their span, where the matrix is Λ − I + VᵀHV. That leaves a relative
/// error of some 10/p². Nothing is returned if a few variables make up a vector, so that it is
/// more.
std::optional<Vector> wide_factor_eigenvalues(View<const float> z, View<const float> gram,
                                              Index ranks);

}  // namespace loadstone
