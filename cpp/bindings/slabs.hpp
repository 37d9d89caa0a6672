// The records that pass between the core and Python's `Slabs`.
#pragma once

#include "data/cloud.hpp"
#include "data/column_summary.hpp"
#include "options.hpp"

namespace loadstone::python {

/// Describes a `Cloud` without its source.
struct CloudSettings {
  Standardization standardization;
  Vector row_factors;
  bool fills_missing;
  double factor;
  bool of_rows;  ///< whether its points are the rows
};
RECORD(CloudSettings, CloudSettings, FIELD(standardization), FIELD(row_factors),
       FIELD(fills_missing), FIELD(factor), FIELD(of_rows));

/// Holds each field of `ColumnSummary` for all columns.
struct ColumnSummaries {
  std::vector<Index> observed;
  Vector weight, mean, mean_remainder, norm;
};
RECORD(ColumnSummaries, ColumnSummaries, FIELD(observed), FIELD(weight), FIELD(mean),
       FIELD(mean_remainder), FIELD(norm));

}  // namespace loadstone::python
