// Means and sums of squares of the columns, accurate for any offset and any unit.
#pragma once

#include <vector>

#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

/// Statistics of the observed values of one column.
struct ColumnSummary {
  Index observed = 0;
  double weight = 0;          ///< Σw over the observed values
  double mean = 0;            ///< +∞ if a cell is infinite
  double mean_remainder = 0;  ///< the exact mean minus `mean`
  double norm = 0;            ///< √Σw·(x − mean)²; exactly 0 if the cells are all equal
};

/// Takes one pass over the data, and another if the units are extreme or the first rows lie far
/// from the mean. `weights`, if there are any, are positive and about 1.
std::vector<ColumnSummary> summarize_columns(const Source& source, int threads,
                                             const Vector& weights = {});

/// Throws InputError, with the columns, for an infinity or a missing cell that the rule forbids.
void check_cell_values(const std::vector<ColumnSummary>& columns, Index rows, Missing rule);

}  // namespace loadstone
