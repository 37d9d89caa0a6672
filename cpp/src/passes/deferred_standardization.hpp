// Standardisation applied to the vectors of a product, so that the raw data is multiplied in place.
//
// Z = S·X·D + s·cᵀ, with the multipliers in the diagonal D, the rows' factors s in the diagonal S,
// and c = offset − D·center. For either cloud, with M the raw cells, that is A = L·M·R + a·bᵀ:
// (L, a) = (D, c) and (R, b) = (S, s) for the cloud of rows, and the other way round for the cloud
// of columns. So
//   y = Aᵀ·x = R·Mᵀ·(L·x) + b·(aᵀx)   and   A·y = L·M·(R·y) + a·(bᵀy).
#pragma once

#include <optional>

#include "data/cloud.hpp"

namespace loadstone {

class DeferredStandardization {
 public:
  /// Returns nothing if there are missing values, or if precision T would lose accuracy: centring
  /// after a product cancels the leading digits of a large mean, and extreme units overflow.
  template <class T>
  static std::optional<DeferredStandardization> of(const Cloud& cloud);

  /// Writes L·x, and returns aᵀx.
  template <class T>
  Vector scale_input(View<const double> x, View<T> scaled) const;

  /// Turns Mᵀ·(L·x) for some points into R·y, and adds their bᵀy to `sums`.
  template <class T>
  void scale_middle(Range points, const Vector& a_dot_x, View<T> coordinates, Vector& sums) const;

  /// Turns M·(R·y) into A·y.
  void scale_output(const Vector& b_dot_y, View<double> product) const;

 private:
  Vector left_, a_, right_, b_;  // Empty `right_` and `b_` stand for I and ones.
};

}  // namespace loadstone
