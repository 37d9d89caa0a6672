// What an extraction minimises, as a function of the uniquenesses alone: for given ψ, the best
// loadings are the leading eigenvectors of the reduced matrix.
#pragma once

#include "factor/reduced_spectrum.hpp"

namespace loadstone {

struct Discrepancy {
  Vector x;  ///< ψ for least squares, and ln ψ for maximum likelihood
  double value = 0;
  double rounding = 0;  ///< the uncertainty of `value`
  Vector gradient;      ///< in x
  Matrix<double> loadings;
  /// V, the eigenvectors behind the loadings. Where the model fits, the Hessian in x is P∘P, with
  /// P = I − V·Vᵀ.
  Matrix<double> directions;
};

/// Least squares is ½‖R − Ψ − A·Aᵀ‖², and maximum likelihood ln|Σ| + tr(Σ⁻¹R), each less a
/// constant. Neither needs R to be invertible.
Discrepancy discrepancy(ReducedSpectrum& spectrum, Reduction reduction, Vector x, double tolerance);

}  // namespace loadstone
