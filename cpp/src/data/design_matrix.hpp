// The covariates of some rows, as a design matrix F. Its first columns are the indicators of some
// groups, which are never formed, and its others are a dense basis.
#pragma once

#include <span>

#include "loadstone/matrix.hpp"

namespace loadstone {

struct DesignMatrix {
  std::span<const Index> groups;  ///< each row's group
  Index group_count = 1;          ///< a single group is the intercept
  View<const double> basis;       ///< a row for each row of the data

  Index terms() const { return group_count + basis.cols; }
  Range of_basis() const { return {group_count, terms()}; }

  double operator()(Index row, Index term) const {
    return term < group_count ? groups[row] == term : basis(row, term - group_count);
  }
  DesignMatrix groups_alone() const { return of_groups(groups, group_count); }
  static DesignMatrix of_groups(std::span<const Index> groups, Index count) {
    static constexpr double nothing = 0;
    return {groups, count, {&nothing, std::ssize(groups), 0, 0, 1}};
  }

  /// Throws InputError unless this describes n rows.
  void check(Index n) const;

  /// Returns Fᵀ·S·x. S is diagonal, and holds the row factors if there are any.
  Matrix<double> sums(View<const double> x, std::span<const double> row_factors) const;

  /// x −= S·F·coefficients.
  void subtract(View<const double> coefficients, std::span<const double> row_factors,
                View<double> x) const;
};

}  // namespace loadstone
