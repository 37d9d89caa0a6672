// Regularised iterative PCA (Josse and Husson, 2012), for missing cells.
//
// Each round standardises the filled data, and refills the gaps from its k leading components,
// each shrunk by (λ − σ²)/λ so that noise is not fitted. Two things make that fast, and leave its
// fixed point alone. Each row is given at once the values that refilling from these components
// would tend to. And the components take one step of subspace iteration from the last round's.
#pragma once

#include "loadstone/pca.hpp"

namespace loadstone {

Pca iterative_pca(const Source& source, const PcaOptions& options);

}  // namespace loadstone
