// The order and signs of factors, for every rotation and extraction.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Returns the signed permutation P for which L·P has its factors from `first` on in descending
/// order of diag(ΦLᵀL), and every column's sum positive.
Matrix<double> sort_and_reflect(View<const double> loadings, View<const double> phi,
                                Index first = 0);

}  // namespace loadstone
