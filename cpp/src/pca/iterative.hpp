// Regularised iterative PCA (Josse and Husson, 2012), for missing cells.
//
// Each round standardises the filled data, and refills the gaps from its k leading components,
// each shrunk by (λ − σ²)/λ so that noise is not fitted. The components take one step of subspace
// iteration from those of the round before, so that they and the filling converge together.
#pragma once

#include "loadstone/pca.hpp"

namespace loadstone {

Pca iterative_pca(const Source& source, const PcaOptions& options);

}  // namespace loadstone
