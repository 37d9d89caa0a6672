// Every analysis starts by checking the data, applying the rule for missing values, and estimating
// the centres and scales.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/cloud.hpp"
#include "loadstone/errors.hpp"
#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

struct PreparedData {
  const Source* source = nullptr;  ///< the caller's source, `chosen_rows`, or their residuals
  std::unique_ptr<Source> chosen_rows;
  std::vector<Index> kept_rows;  ///< empty if every row is kept
  bool has_missing = false;
  double divisor = 0;  ///< n − ddof
  /// These are the row weights (mean 1) and their square roots. Equal weights leave both empty.
  Vector weights, root_weights;

  Standardization standardization;
  Vector scale;
  Vector column_sd;  ///< the standard deviation of each standardised column
  std::vector<Index> constant_columns;
  /// If `source` gives residuals, this is the size of the cells that each column's came from.
  Vector removed;
  /// If some columns are constant but for rounding, the clouds use this, which multiplies them by
  /// 0.
  std::optional<Standardization> without_rounding;

  /// This is a power of two near the largest standard deviation. The solvers see the data divided
  /// by it, so that no square overflows, even in float32.
  double unit = 1;

  /// Throws InputError if pairwise deletion is needed, for an analysis that does not support it.
  void refuse_pairwise(Missing rule) const {
    if (rule == Missing::pairwise && has_missing)
      throw InputError("this cannot delete missing cells pairwise", {},
                       InputError::Cause::missing_cells);
  }

  /// Returns the standardised data divided by `unit`, with each row multiplied by √weight.
  Cloud cloud(Points points) const {
    return {*source, of_clouds(), has_missing, 1 / unit, points, root_weights};
  }
  Cloud unweighted_cloud(Points points) const {
    return {*source, of_clouds(), has_missing, 1 / unit, points};
  }
  const Standardization& of_clouds() const {
    return without_rounding ? *without_rounding : standardization;
  }
};

/// Throws InputError. Under `Missing::pairwise` a column's scale comes from its observed values.
PreparedData prepare(const Source& source, const Preparation& preparation, int threads);

/// Returns one number for each row, which is NaN if the row has a missing value.
Matrix<double> mark_incomplete_rows(const Source& source, int threads);

/// Prepares standardised data, and throws InputError if a column is constant.
PreparedData prepare_for_correlations(const Source& source, Missing missing, int threads);

/// Throws InputError unless the given centres, scales and weights suit p columns.
void check_adjustments(const Preparation& preparation, Index p);

/// Returns the divisor of column j, whose standard deviation is `sd`. If estimated as 0, it is 1.
double scale_of(const Adjustment& scale, Index j, double sd);

double sqrt_column_weight(const Preparation& preparation, Index j);

/// Returns a power of two near the largest value. Throws InputError if its square is out of range.
double unit_of(const Vector& column_sd);

}  // namespace loadstone
