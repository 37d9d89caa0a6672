// The covariates of some rows, as a design matrix F. Its first columns are the indicators of some
// groups, which are never formed, and its others are a dense basis.
#pragma once

#include <span>

#include "data/cloud.hpp"

namespace loadstone {

struct DesignMatrix {
  std::span<const Index> groups;  ///< each row's group
  Index group_count = 1;          ///< a single group is the intercept
  View<const double> basis;       ///< a row for each row of the data

  Index terms() const { return group_count + basis.cols; }
  Range of_basis() const { return {group_count, terms()}; }

  /// Throws InputError unless this describes n rows.
  void check(Index n) const;

  /// Returns Fᵀ·S·x. S is diagonal, and holds the row factors if there are any.
  Matrix<double> sums(View<const double> x, std::span<const double> row_factors) const;

  /// x −= S·F·coefficients.
  void subtract(View<const double> coefficients, std::span<const double> row_factors,
                View<double> x) const;
};

/// The residual of cell (i, j) is (x − mean_j) − remainder_j − Σ_t F_it·effects_jt.
struct Regression {
  DesignMatrix design;
  std::span<const double> means, remainders;
  View<const double> effects;  ///< p × terms
  bool fills_missing = false;  ///< whether a missing x counts as its column's mean
};

}  // namespace loadstone
