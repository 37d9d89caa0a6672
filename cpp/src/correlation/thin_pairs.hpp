// Under pairwise deletion each correlation has its own sample size, which is 0 if it is undefined.
// A pair is thin if it has so few rows that its correlation cannot stand alone.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Returns each pair's weight in a fit, min(1, count / (0.8 × the largest count of a pair)), with
/// ones on the diagonal. The result is empty if all the weights are 1, or there are no counts.
Matrix<double> pair_weights(View<const double> pair_counts);

/// A pair is thin if its count is under this: 50, or a quarter of the largest count if that is
/// less.
double thin_pair_limit(View<const double> pair_counts);

/// Throws InputError unless these are the counts of p variables that chains of pairs connect.
void check_pair_counts(View<const double> pair_counts, Index p);

/// Returns R with each thin pair moved towards a low-rank completion, by 1 − count/limit of the
/// way. The result is empty if no pair is thin.
Matrix<double> blend_thin_pairs(View<const double> r, View<const double> pair_counts, int threads);

}  // namespace loadstone
