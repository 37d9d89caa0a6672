// The one place where factors are sorted and reflected.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// The signed permutation P for which L·P has its factors from `first` on in descending order of
/// diag(ΦLᵀL), and every column's sum positive.
Matrix<double> arrangement(View<const double> loadings, View<const double> phi, Index first = 0);

}  // namespace loadstone
