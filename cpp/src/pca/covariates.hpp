// The principal components of the residuals of a least-squares regression on covariates.
#pragma once

#include "loadstone/pca.hpp"
#include "passes/least_squares.hpp"
#include "pca/routes.hpp"

namespace loadstone {

struct PcaOfResiduals {
  Pca fit;  ///< its standardisation is for residuals, and so has centres of 0
  /// These are the fields of `LeastSquares`.
  Vector means, remainders;
  Matrix<double> effects;
  double explained_share = 0;
};

/// `design` is as `LeastSquares` requires. Throws InputError.
PcaOfResiduals pca_of_residuals(const Source& data, const PcaOptions& options,
                                const DesignMatrix& design);

/// Decomposes the residuals by the fastest shortcut that keeps the tolerance.
Decomposition decompose_residuals(const PreparedData& data, LeastSquares& regression,
                                  const Request& request, Solver solver);

}  // namespace loadstone
