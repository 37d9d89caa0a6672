// Correlation matrices of rows of data.
#pragma once

#include <vector>

#include "loadstone/matrix.hpp"
#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

enum class CorrelationMethod {
  pearson,
  spearman,
  polychoric,  ///< tetrachoric for two binary items
  mixed,       ///< polychoric, polyserial or Pearson's, by the types of each pair
};

/// Says whether the method estimates the correlations of normal variables behind ordinal items.
constexpr bool is_latent(CorrelationMethod method) {
  return method == CorrelationMethod::polychoric || method == CorrelationMethod::mixed;
}

/// This says what the empty cells of a table count as, if they put its likelihood's peak at ±1.
enum class EmptyCells {
  shrunk,    ///< at most half a row, and at most what independent items would put there
  half_row,  ///< half a row each for two binary items, and otherwise nothing, as in R's psych
};

struct Correlation {
  /// This is finite, and ready for any analysis. A pair with few rows borrows from a low-rank
  /// completion of the other pairs, and a pair without a correlation takes its value from that.
  Matrix<double> matrix;
  Index rows_used = 0;
  /// These are the pairs' sample sizes, with 0 for a pair without a correlation. The matrix is
  /// empty unless missing values were deleted pairwise.
  Matrix<double> pair_counts;
  std::vector<Vector> thresholds;   ///< each ordinal item's thresholds; empty for other variables
  Standardization standardization;  ///< computed from each column's observed values
  bool has_missing = false;         ///< whether missing values were deleted pairwise, or imputed
  /// This is `matrix` with its own correlation for each pair that has one. It is empty if no pair
  /// borrowed.
  Matrix<double> unblended;
  std::vector<Index> sparse_pairs;  ///< i, j, i, j, …: the pairs whose empty cells were filled

  // Factor scores sum the observed values. So for other methods than Pearson's they need these.
  Matrix<double> pearson;  ///< the correlations of the observed values
  Vector attenuation;      ///< each variable's loadings as observed, over those as analysed
};

/// Computes the correlation matrix of the columns. `for_scores` adds `pearson` and `attenuation`.
/// Throws InputError.
Correlation correlation(const Source& data, CorrelationMethod method = CorrelationMethod::pearson,
                        Missing missing = Missing::pairwise, int threads = 0,
                        EmptyCells empty_cells = EmptyCells::shrunk, bool for_scores = false);

/// This says how correlations were computed, for a test that needs their sampling covariance.
struct CorrelationSettings {
  CorrelationMethod method = CorrelationMethod::pearson;
  Missing missing = Missing::pairwise;
  View<const double> pair_counts = {};
  std::vector<Vector> thresholds = {};
  int threads = 0;  ///< 0 for the CPUs that this process may use
};

}  // namespace loadstone
