// All the eigenvalues of a symmetric matrix, without its eigenvectors.
#pragma once

#include <span>
#include <vector>

#include "loadstone/matrix.hpp"

namespace loadstone {

/// It keeps its buffers from one matrix to the next.
template <class T>
class Eigenvalues {
 public:
  /// Descending. The matrix is column-major, given by its lower triangle, and destroyed.
  std::span<const T> operator()(View<T> matrix);

 private:
  void tridiagonalize_inline(View<T> a);

  std::vector<T> diagonal_, off_diagonal_, work_;
};

}  // namespace loadstone
