#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

Vector column_norms(View<const double> a);

/// Replaces each column of a column-major A by the unit vector along its part that is orthogonal
/// to the earlier columns, or by any such vector if it has none. Returns those parts' lengths.
Vector orthonormalize(View<double> a);

/// Does the same, where the columns before `first` are orthonormal already.
void orthonormalize_from(Index first, View<double> a, int threads);

}  // namespace loadstone
