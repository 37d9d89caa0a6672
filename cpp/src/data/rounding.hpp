// Finds the columns that are constant but for rounding, such as a total of shares.
#pragma once

#include <vector>

#include "data/column_summary.hpp"

namespace loadstone {

/// Says whether float32 holds this value exactly, as it does a missing one.
bool is_float32(double x);

/// Returns the largest standard deviation that rounding explains in cells near `mean`.
double rounding_near(double mean, bool single_precision);

/// Says whether a column varies, but by no more than rounding. One with Σ(x − mean)² ≥ ½ never
/// does, because whole numbers that differ have that much, and they are exact on any offset.
bool varies_by_rounding(const ColumnSummary& column, bool single_precision);

/// Gives each column that varies by rounding the summary of a constant, and returns its rounding,
/// or 0 for any other column. A column counts as float32 if all its values are float32 numbers.
Vector remove_rounding(const Source& source, std::vector<ColumnSummary>& columns);

}  // namespace loadstone
