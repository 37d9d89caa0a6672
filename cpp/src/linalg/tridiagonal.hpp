// The largest eigenvalues and eigenvectors of a symmetric tridiagonal matrix.
#pragma once

#include "linalg/eigenpairs.hpp"

namespace loadstone {

/// The matrix is scaled so that its largest entry is between ½ and its order, unless all are 0.
struct Tridiagonal {
  Vector diagonal;
  /// Entry i joins rows i − 1 and i. The first and the last, which is entry n, are 0.
  Vector off_diagonal;

  Index order() const { return std::ssize(diagonal); }
};

/// Fills `values` with the largest eigenvalues, descending, to within 2^−bits·‖T‖.
void largest_eigenvalues(const Tridiagonal& t, int bits, Vector& values);

Eigenpairs largest_eigenpairs(const Tridiagonal& t, Index count, int threads);

}  // namespace loadstone
