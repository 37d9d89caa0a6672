// An iterative eigensolver sees a symmetric matrix M only through its products with vectors.
#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

class SymmetricOperator {
 public:
  virtual ~SymmetricOperator() = default;

  virtual Index size() const = 0;

  /// The cost of `apply` for this many vectors, in the units of `workers_for`.
  virtual double cost(Index vectors) const = 0;

  /// Whether that cost is in proportion to the number of vectors, even for two.
  virtual bool costs_by_the_vector() const { return false; }

  /// y = M·x. Both are column-major.
  virtual void apply(View<const double> x, View<double> y) = 0;
};

}  // namespace loadstone
