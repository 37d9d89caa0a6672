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

  /// A product with this many vectors costs little more than one with a single vector. It is 2
  /// to 8.
  virtual Index vectors_per_product() const { return 8; }

  /// y = M·x. Both are column-major.
  virtual void apply(View<const double> x, View<double> y) = 0;
};

}  // namespace loadstone
