// The first step of every analysis: check the cells, apply the rule for missing ones, and work out
// how to centre and scale.
#pragma once

#include <memory>
#include <vector>

#include "data/cloud.hpp"
#include "loadstone/errors.hpp"
#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

struct PreparedData {
  const Source* source = nullptr;  ///< the caller's, or `chosen_rows`
  std::unique_ptr<Source> chosen_rows;
  std::vector<Index> kept_rows;  ///< empty if that is all of them
  bool has_missing = false;
  double divisor = 0;  ///< n − ddof
  /// The rows' weights, with a mean of 1, and their roots. Empty if they are equal.
  Vector weights, root_weights;

  Standardization standardization;
  Vector scale;
  Vector column_sd;  ///< the standard deviation of each standardised column
  std::vector<Index> constant_columns;

  /// A power of two near the largest spread. The solvers see the data divided by it, so that no
  /// square overflows, even in float32.
  double unit = 1;

  /// Throws InputError if a rule of pairwise deletion has cells to delete, for a caller that
  /// cannot.
  void refuse_pairwise(Missing rule) const {
    if (rule == Missing::pairwise && has_missing)
      throw InputError("this cannot delete missing cells pairwise", {},
                       InputError::Cause::missing_cells);
  }

  /// The standardised data, divided by `unit`. Each row is multiplied by its weight's root.
  Cloud cloud(Points points) const {
    return {*source, standardization, has_missing, 1 / unit, points, root_weights};
  }
  Cloud unweighted_cloud(Points points) const {
    return {*source, standardization, has_missing, 1 / unit, points};
  }
};

/// Throws InputError. Under `Missing::pairwise` a column's scale is that of its observed cells.
PreparedData prepare(const Source& source, const Preparation& how, int threads);

/// Returns one number for each row, which is NaN if the row has a missing cell.
Matrix<double> mark_incomplete_rows(const Source& source, int threads);

/// Standardises, and refuses a constant column too.
PreparedData prepare_for_correlations(const Source& source, Missing missing, int threads);

/// Throws InputError unless the given centres, scales and weights suit p columns.
void check_adjustments(const Preparation& how, Index p);

/// The scale of column j, whose standard deviation is `sd`. A constant column's own is 1.
double scale_of(const Adjustment& scale, Index j, double sd);

/// The root of column j's weight.
double sqrt_column_weight(const Preparation& how, Index j);

/// A power of two near the largest spread. Throws InputError if a double cannot hold such
/// variances.
double unit_of(const Vector& column_sd);

}  // namespace loadstone
