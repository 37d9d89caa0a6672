// Which of a replicate's factors is which.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// The signed permutation P for which L·P is nearest to the reference, in least squares.
Matrix<double> alignment(View<const double> loadings, View<const double> reference);

}  // namespace loadstone
