// Predicts the correlations of thin pairs from those of the other pairs.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Returns A·Aᵀ for the A that minimises Σ w_ij·(r_ij − a_iᵀa_j)² off the diagonal, with as many
/// columns as stand out from sampling error. A thin pair gets only the
/// part of a_iᵀa_j that the data determines.
Matrix<double> low_rank_completion(View<const double> r, View<const double> pair_counts,
                                   int threads);

}  // namespace loadstone
