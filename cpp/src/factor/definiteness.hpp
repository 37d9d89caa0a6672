// This check finds whether a correlation matrix is positive definite, singular or indefinite.
#pragma once

#include <vector>

#include "loadstone/matrix.hpp"

namespace loadstone {

struct Definiteness {
  Matrix<double> cholesky;       ///< U, in R = UᵀU, if R is positive definite
  Matrix<double> smoothed;       ///< if R is indefinite: R with its negative eigenvalues raised
  std::vector<Index> dependent;  ///< if R is singular: the variables in its null space
};

/// The matrix is column-major.
Definiteness check_definiteness(View<const double> correlations, int threads);

}  // namespace loadstone
