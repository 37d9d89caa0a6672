#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Returns A·Aᵀ with ones on its diagonal. A may have no columns.
Matrix<double> implied_correlations(View<const double> loadings);

}  // namespace loadstone
