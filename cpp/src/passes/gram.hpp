// The matrix A·Aᵀ of a cloud: ZᵀZ for the cloud of rows, ZZᵀ for the cloud of columns.
#pragma once

#include "data/cloud.hpp"

namespace loadstone {

/// Multiplies in precision T, and sums in double.
template <class T>
Matrix<double> gram(const Cloud& cloud, int threads);

template <class T>
double gram_cost(const Cloud& cloud);

/// Bounds the relative error of an entry. On discrete data the rounding errors can all have one
/// sign, so that a sum of m similar terms errs by up to m/4 roundings.
template <class T>
double gram_error_bound(const Cloud& cloud);

}  // namespace loadstone
