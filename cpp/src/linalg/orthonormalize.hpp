#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

Vector column_norms(View<const double> a);

/// Replaces each column of a column-major A by the unit vector along its part that is orthogonal
/// to the earlier columns, or by any such vector if it has none. Returns those parts' lengths.
Vector orthonormalize(View<double> a);

/// Does the same, where the columns before `first` are orthonormal already.
void orthonormalize_from(Index first, View<double> a, int threads);

/// Returns for each column the ±1 that makes its sum positive. Where the sum is zero to within
/// rounding, the sign makes the last entry that is not negligible positive instead.
Vector conventional_signs(View<const double> columns);

}  // namespace loadstone
