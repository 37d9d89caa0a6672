// With E_i the residual part of row i's influence and u_ij = ½⟨E_i, E_j⟩, the statistic n·Q is
// about Σ u_ij / n. Under the model its mean is the mean of u_ii, and its variance twice the mean
// of u_ij² off the diagonal (Satorra and Bentler, 1994).
//
// The fit absorbs part of each row's own residual, most of all in the tails. So u_ii is divided by
// (1 − leverage)², as in MacKinnon and White's (1985) HC3, and the mean is multiplied by the share
// of the rows' degrees of freedom that the fit leaves, 1 − (k + 1)/n.
//
// Both moments come from sums of rows with random signs, whose cross terms vanish on average. So no
// p² × p² matrix is formed, and the cost is linear in n.
#pragma once

#include "correlation/influence.hpp"
#include "factor/residual_projection.hpp"

namespace loadstone {

struct NullMoments {
  double mean, variance;
};

/// `residuals` is the mean of the n rows' influences. The variance is centred on it, and the mean
/// is not.
NullMoments null_moments(RowInfluence& influence, Index n, const ResidualProjection& projection,
                         View<const double> residuals, int threads);

}  // namespace loadstone
