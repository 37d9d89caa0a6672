// The matrix A·Aᵀ of a cloud: ZᵀZ for the cloud of rows, ZZᵀ for the cloud of columns.
#pragma once

#include "data/cloud.hpp"

namespace loadstone {

/// Multiplies in precision T, and sums in double.
template <class T>
Matrix<double> gram(const Cloud& cloud, int threads);

/// In the units of `workers_for`.
template <class T>
double gram_cost(const Cloud& cloud);

/// The relative error that an entry can reach. Discrete data makes rounding errors all lean one
/// way, so that a sum of m like terms drifts by up to m/4 roundings.
template <class T>
double gram_drift(const Cloud& cloud);

}  // namespace loadstone
