// These are the steps of a rotation that other parts of the library share.
#pragma once

#include "loadstone/rotation.hpp"
#include "rotation/criterion.hpp"

namespace loadstone {

/// Returns the criterion that the options' method minimises.
Criterion criterion_of(const RotationOptions& options);

/// Returns the signed permutation P for which L·P has its factors from `first` on in descending
/// order of diag(ΦLᵀL), and every column's sum positive.
Matrix<double> sort_and_reflect(View<const double> loadings, View<const double> phi,
                                Index first = 0);

}  // namespace loadstone
