// The R of Aᵀ = Q·R for a cloud. RᵀR = A·Aᵀ, but R keeps the digits that squaring would lose.
#pragma once

#include "data/cloud.hpp"

namespace loadstone {

Matrix<double> triangular_factor(const Cloud& cloud, int threads);

double triangular_factor_cost(const Cloud& cloud);

}  // namespace loadstone
