// A symmetric matrix as A = unit·Q·T·Qᵀ, where T is tridiagonal and Q a product of reflections.
#pragma once

#include "linalg/tridiagonal.hpp"

namespace loadstone {

/// An instance reuses its buffers from one matrix to the next.
template <class T>
class Tridiagonalization {
 public:
  /// The matrix is column-major and given by its lower triangle. It may be overwritten with Q.
  void reduce(View<T> matrix, int threads);

  const Tridiagonal& tridiagonal() const { return tridiagonal_; }
  double unit() const { return unit_; }

  /// Column j is the u of the reflection I − u·uᵀ, which is 0 down to row j. Q is their product.
  View<const T> reflections() const { return reflections_; }

 private:
  void reduce_in_cache(View<const T> matrix, int threads);

  Tridiagonal tridiagonal_;
  double unit_ = 1;
  View<T> reflections_;
  Matrix<T> storage_;
};

/// Replaces Z by Q·Z.
void apply_reflections(View<const double> reflections, View<double> z, int threads);

}  // namespace loadstone
