// One end of a column's values, and the evidence that its outermost values are codes.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Returns the customary code for missing values that x is, at least in float32, or else 0. The
/// codes are 7 to 9, −1 to −9, and either sign of 77, 88, 96 to 99, 99.9 and their longer forms.
double customary_code(double x);

/// The outermost distinct values at one end of a column. Values are multiplied by `sign`, so that
/// the outermost is the largest.
class ColumnTail {
 public:
  struct Level {
    double value;
    Index count;
  };

  /// `extreme` is the column's value at this end, and `opposite` that at the other.
  ColumnTail(Index column, double sign, double extreme, double opposite)
      : column(column), sign(sign), opposite(opposite), levels_{{sign * extreme, 0}} {}

  /// Adds a finite cell.
  void add(double cell);

  /// Says whether no codes are separated, and more cells will not change that.
  bool is_closed() const;

  /// After the last cell, gives up inner codes that could well be data, such as an 88 below 999.
  void settle();

  /// Returns the customary codes that a gap separates from the other values, outermost first.
  std::span<const Level> separated() const { return std::span(levels_).first(cut(limit_)); }

  /// Returns the outermost value that is not separated, times `sign`.
  double edge() const { return levels_[cut(limit_)].value; }

  /// Says whether the code is a −1 right below whole numbers that start at 0.
  bool adjoins_zero() const;

  /// Returns the probability that the other values' tail gives the innermost separated codes.
  /// `copies` columns are known to end where this one does.
  double probability(Index copies) const;

  Index column;
  double sign, opposite;

 private:
  /// Returns the largest number of levels, up to `limit`, that are codes with a gap below them.
  std::size_t cut(std::size_t limit) const;

  static constexpr std::size_t max_levels = 20;

  std::vector<Level> levels_;  // descending
  std::size_t limit_ = max_levels;
  double inner_ = std::numeric_limits<double>::infinity();  // the least value that is no code
  double resolution_ = 1;  // 1, 0.1 or 0.01 if the levels are multiples of that, and else 0.001
};

}  // namespace loadstone
