// How raw cells become the centred, scaled numbers that are analysed.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// What to do with missing cells.
enum class Missing {
  error,      ///< refuse them
  listwise,   ///< leave out each row that has one
  mean,       ///< put the column's mean in their place
  pairwise,   ///< correlate each pair over the rows that have both; an incomplete row has no scores
  iterative,  ///< fill them from the components, which are fitted to the filled data
};

/// A centre or a scale for each column: none, the data's own, or given values.
struct Adjustment {
  bool enabled = true;
  Vector values = {};  ///< one per column; empty to estimate them from the data

  bool is_estimated() const { return enabled && values.empty(); }
};

struct Preparation {
  Adjustment center = {};
  Adjustment scale = {};  ///< the data's own is the root mean square about the centre
  double ddof = 1;        ///< sums of squares are divided by n − ddof
  Missing missing = Missing::error;
  /// One for each row, or none. Only their ratios matter, and a row of weight 0 is left out.
  Vector row_weights = {};
  /// One for each column, or none. A standardised column is multiplied by its weight's root.
  Vector column_weights = {};
};

/// z = (x − center) · multiplier + offset, with one entry per column.
///
/// A mean of 1e8 cannot be held closely enough in one double, so `offset` removes what rounding
/// left of it.
struct Standardization {
  Vector center;
  Vector multiplier;
  Vector offset;
  Vector fill;  ///< z of the column's mean, which stands in for a missing cell
};

}  // namespace loadstone
