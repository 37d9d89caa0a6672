// The first two moments of the eigenvalues that a PCA did not keep.
#pragma once

#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

struct ResidualSpectrum {
  Vector variances;  ///< along each given eigenvector; of the fitted data, its eigenvalue
  double sum = 0;    ///< Σλ over the other eigenvalues
  double norm = 0;   ///< √Σλ² over them, since the sum itself could overflow
};

/// Computes these exactly, as the trace and the Frobenius norm of the Gram matrix less the
/// fitted components. That takes about n·p·min(n, p) operations, but a large matrix is formed only
/// a part at a time. `preparation` and the p × k `eigenvectors` are the fit's. Throws InputError.
ResidualSpectrum residual_spectrum(const Source& data, const Preparation& preparation,
                                   View<const double> eigenvectors, int threads = 0);

}  // namespace loadstone
