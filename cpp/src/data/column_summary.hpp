// Means and sums of squares of the columns, accurate for any offset and any unit.
#pragma once

#include <vector>

#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

/// Of the observed cells of one column.
struct ColumnSummary {
  Index observed = 0;
  double weight = 0;          ///< of those cells together
  double mean = 0;            ///< +∞ if a cell is infinite
  double mean_remainder = 0;  ///< the exact mean less `mean`
  double norm = 0;            ///< √Σw·(x − mean)²; exactly 0 if the cells are all equal
};

/// One pass over the data, and a second for extreme units or a first row far from the mean.
/// `weights`, if there are any, are positive and about 1.
std::vector<ColumnSummary> summarize_columns(const Source& source, int threads,
                                             const Vector& weights = {});

/// Throws InputError, with the columns, for an infinity or a missing cell that the rule forbids.
void refuse_bad_cells(const std::vector<ColumnSummary>& columns, Index rows, Missing rule);

/// The numbers below `count` for which test(number) holds.
template <class Test>
std::vector<Index> numbers_where(Index count, Test test) {
  std::vector<Index> found;
  for (Index j = 0; j < count; ++j)
    if (test(j)) found.push_back(j);
  return found;
}

}  // namespace loadstone
