// The passes of a regression over a cloud of rows, with the design matrix F.
#pragma once

#include "data/cloud.hpp"
#include "data/design_matrix.hpp"

namespace loadstone {

/// Returns Zᵀ·W·F, where W is diagonal and holds the weights.
Matrix<double> design_sums(const Cloud& cloud, const DesignMatrix& design,
                           std::span<const double> weights, int threads);

/// Returns the product of each row of Z with the same row of F·vectorsᵀ.
Vector design_products(const Cloud& cloud, const DesignMatrix& design, View<const double> vectors,
                       int threads);

}  // namespace loadstone
