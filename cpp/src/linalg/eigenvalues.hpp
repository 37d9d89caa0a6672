// Eigenvalues and eigenvectors of a symmetric matrix, by way of a tridiagonal one. The matrix is
// column-major, given by its lower triangle, and destroyed.
#pragma once

#include <span>
#include <vector>

#include "linalg/tridiagonalization.hpp"

namespace loadstone {

Eigenpairs largest_eigenpairs(View<double> matrix, Index count, int threads = 1);

/// Computes all the eigenvalues, in descending order, and reuses its buffers for the next matrix.
template <class T>
class Eigenvalues {
 public:
  std::span<const T> operator()(View<T> matrix);

 private:
  Tridiagonalization<T> reduction_;
  Vector scaled_values_;
  std::vector<T> values_;
};

}  // namespace loadstone
