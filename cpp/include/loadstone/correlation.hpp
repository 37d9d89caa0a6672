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

struct Correlation {
  Matrix<double> matrix;
  Index rows_used = 0;
  Matrix<double> pair_counts;       ///< each pair's sample size; empty if all equal `rows_used`
  std::vector<Vector> thresholds;   ///< each ordinal item's thresholds; empty for other variables
  Standardization standardization;  ///< computed from each column's observed values
  bool has_missing = false;         ///< whether missing values were deleted pairwise, or imputed
};

/// Computes the correlation matrix of the columns. Throws InputError.
Correlation correlation(const Source& data, CorrelationMethod method = CorrelationMethod::pearson,
                        Missing missing = Missing::pairwise, int threads = 0);

}  // namespace loadstone
