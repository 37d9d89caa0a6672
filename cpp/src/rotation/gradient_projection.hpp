// Gradient projection (Jennrich, 2001 and 2002), with Barzilai-Borwein step lengths.
//
// It searches over k × k matrices T. An orthogonal T gives the loadings A·T; an oblique one, whose
// columns have unit length, gives A·T⁻ᵀ.
#pragma once

#include <atomic>

#include "rotation/criterion.hpp"

namespace loadstone {

struct LocalOptimum {
  Matrix<double> matrix;  ///< M, in L = A·M
  double value = 0;
  double magnitude = 0;  ///< the size of the criterion's terms, which scales the tolerances
  bool converged = false;
  int steps = 0;
};

/// Each worker has one optimiser, which reuses its buffers from one start to the next.
class GradientProjection {
 public:
  GradientProjection(View<const double> loadings, const Criterion& criterion, bool orthogonal);

  /// `start` is nonsingular, and is orthogonalised first. Another thread may set `abandoned`.
  LocalOptimum minimize(View<const double> start, const std::atomic<bool>& abandoned);

 private:
  struct Point {
    Matrix<double> t, matrix, gradient;  // The gradient is projected on the tangent space.
    double value = 0, magnitude = 0;
  };

  bool evaluate(Point& point);
  void project_orthogonal(Point& point);
  void project_oblique(Point& point);

  View<const double> a_;
  const Criterion& criterion_;
  bool orthogonal_;
  Matrix<double> loadings_, loadings_gradient_, matrix_gradient_, work_;
  Vector scratch_;
  Point point_, next_;
};

}  // namespace loadstone
