// The pattern of missing values that draws share with the data.
#pragma once

#include <cmath>
#include <vector>

#include "loadstone/matrix.hpp"

namespace loadstone {

struct Gaps {
  /// Finds the NaNs among `cells`, which may be empty for complete data of p columns.
  Gaps(View<const double> cells, Index p);

  /// Returns, for each pair of columns, how many of the n rows have both.
  Matrix<double> pair_counts(Index n) const;

  std::vector<std::vector<int>> rows;  ///< the rows that each column lacks, ascending
  std::vector<int> place;              ///< each incomplete row's position among such rows
  Index incomplete_rows = 0;
};

/// Returns nᵢⱼ/√(nᵢ·nⱼ), the factor by which zeros in the gaps shrink a pair's correlation.
inline double overlap(const Matrix<double>& counts, Index i, Index j) {
  return counts(i, j) > 0 ? counts(i, j) / std::sqrt(counts(i, i) * counts(j, j)) : 0;
}

}  // namespace loadstone
