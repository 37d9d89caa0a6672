// Parallel analysis (Horn, 1965) retains the eigenvalues that exceed those of uncorrelated data.
#pragma once

#include "loadstone/resampling.hpp"

namespace loadstone {

struct ParallelOptions {
  RetentionModel model = RetentionModel::components;
  double quantile = 0.95;  ///< the quantile of the draws that an eigenvalue must exceed
  bool scale = true;       ///< false for the components of covariances
  Draws draws = {};

  // These options apply only to rows of data.
  bool permute = false;  ///< always shuffle each column, in place of drawing normal numbers
  CorrelationMethod correlation = CorrelationMethod::pearson;
  Missing missing = Missing::pairwise;

  Vector scale_values = {};  ///< for components, divisors that replace the standard deviations

  /// By default, columns whose tails are too heavy for normal draws are shuffled, and if some rows
  /// are extreme throughout, the cells get random signs. This forbids both.
  bool assume_normal = false;
  /// `r` reduces the matrix as psych does, assumes normality, and always deletes pairwise if asked.
  Convention convention = Convention::none;
};

struct ParallelAnalysis {
  Index retained = 0;  ///< the number of leading eigenvalues that exceed their thresholds
  Index least_plausible = 0, most_plausible = 0;  ///< the Monte Carlo range of `retained`
  /// These hold the data's eigenvalue, and the draws' mean and quantile, at each rank. For the
  /// factors of very wide data, the ranks stop soon after those retained.
  Vector observed, means, thresholds;

  Index rows_used = 0;
  bool has_missing = false;  ///< whether the draws were given the data's missing values
  bool standardized = true;  ///< false if the eigenvalues are those of covariances

  bool permuted = false;          ///< whether the draws shuffled the columns
  bool null_is_doubtful = false;  ///< whether they should have, but the data is too large
  Index draws = 0;                ///< fewer than were asked for, if large data had to be shuffled
  bool filled_means = false;  ///< whether means replaced pairwise deletion, as they do in wide data
  bool flipped = false;  ///< whether the draws gave the cells random signs, in place of shuffling
};

/// Analyses rows. The draws match their size, variances, missing values, correlation method and
/// thresholds. Throws InputError.
ParallelAnalysis parallel_analysis(const Source& data, const ParallelOptions& options = {});

/// Analyses a covariance or correlation matrix. The design describes the rows behind it.
/// Throws InputError.
ParallelAnalysis parallel_analysis(View<const double> matrix, const Design& design,
                                   const ParallelOptions& options = {});

/// Analyses a matrix that was computed from complete observations. Throws InputError.
inline ParallelAnalysis parallel_analysis(View<const double> matrix, Index observations,
                                          const ParallelOptions& options = {}) {
  return parallel_analysis(matrix, Design{observations, matrix.cols}, options);
}

}  // namespace loadstone
