// Parallel analysis: keep what stands above the eigenvalues of data without structure.
#pragma once

#include "loadstone/resampling.hpp"

namespace loadstone {

struct ParallelOptions {
  RetentionModel model = RetentionModel::components;
  double quantile = 0.95;  ///< of the draws at each rank, which an eigenvalue must exceed
  bool scale = true;       ///< false for the components of covariances
  Draws draws = {};

  // For rows.
  bool permute = false;  ///< shuffle each column, in place of drawing normal numbers
  CorrelationMethod correlation = CorrelationMethod::pearson;
  Missing missing = Missing::pairwise;
};

struct ParallelAnalysis {
  Index retained = 0;  ///< the leading run of eigenvalues that exceed their thresholds
  Index least_plausible = 0, most_plausible = 0;  ///< what another seed could well give
  /// At each rank: the data's eigenvalue, and the draws' mean and quantile. For the factors of
  /// very wide rows, the ranks stop soon after those retained.
  Vector observed, means, thresholds;
};

/// The draws share the rows' size, variances, gaps, correlation method and thresholds.
/// Throws InputError.
ParallelAnalysis parallel_analysis(const Source& data, const ParallelOptions& options = {});

/// From a covariance or correlation matrix of so many complete rows. Throws InputError.
ParallelAnalysis parallel_analysis(View<const double> matrix, Index observations,
                                   const ParallelOptions& options = {});

}  // namespace loadstone
