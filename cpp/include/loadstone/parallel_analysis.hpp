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

  Vector scale_values = {};  ///< for components, what to divide by in place of standard deviations
};

struct ParallelAnalysis {
  Index retained = 0;  ///< the leading run of eigenvalues that exceed their thresholds
  Index least_plausible = 0, most_plausible = 0;  ///< what another seed could well give
  /// At each rank: the data's eigenvalue, and the draws' mean and quantile. For the factors of
  /// very wide rows, the ranks stop soon after those retained.
  Vector observed, means, thresholds;

  Index rows_used = 0;
  bool has_missing = false;  ///< whether the draws were given the data's missing values
  bool standardized = true;  ///< false if the eigenvalues are those of covariances
};

/// The draws share the rows' size, variances, gaps, correlation method and thresholds.
/// Throws InputError.
ParallelAnalysis parallel_analysis(const Source& data, const ParallelOptions& options = {});

/// Analyses a covariance or correlation matrix. The design describes the rows behind it.
/// Throws InputError.
ParallelAnalysis parallel_analysis(View<const double> matrix, const Design& design,
                                   const ParallelOptions& options = {});

/// Analyses a matrix of so many complete rows. Throws InputError.
inline ParallelAnalysis parallel_analysis(View<const double> matrix, Index observations,
                                          const ParallelOptions& options = {}) {
  return parallel_analysis(matrix, Design{observations, matrix.cols}, options);
}

}  // namespace loadstone
