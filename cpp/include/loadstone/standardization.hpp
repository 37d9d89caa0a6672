// These types describe how raw data is centred and scaled for analysis.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

/// These are the rules for missing values.
enum class Missing {
  error,      ///< refuse them
  listwise,   ///< leave out each row that has one
  mean,       ///< put the column's mean in their place
  pairwise,   ///< use the rows complete for each pair; an incomplete row has no scores
  iterative,  ///< impute them from the components, which are fitted to the imputed data
};

/// An adjustment is a centre or a scale for each column: none, estimated, or supplied.
struct Adjustment {
  bool enabled = true;
  Vector values = {};  ///< one per column; empty to estimate them from the data

  bool is_estimated() const { return enabled && values.empty(); }
};

struct Preparation {
  Adjustment center = {};
  Adjustment scale = {};  ///< estimated as the root mean square about the centre
  double ddof = 1;        ///< sums of squares are divided by n − ddof
  Missing missing = Missing::error;
  /// There is one weight per row, or none. Only ratios matter, and a row of weight 0 is left out.
  Vector row_weights = {};
  /// There is one weight per column, or none. A standardised column is multiplied by √weight.
  Vector column_weights = {};
};

/// A standardised value is z = (x − center) · multiplier + offset, with one entry per column.
///
/// A mean of 1e8 cannot be held closely enough in one double, so `offset` removes what rounding
/// left of it.
struct Standardization {
  Vector center;
  Vector multiplier;
  Vector offset;
  Vector fill;  ///< z of the column's mean, which replaces a missing value
};

}  // namespace loadstone
