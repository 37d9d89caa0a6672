// Regularised iterative PCA (Josse and Husson, 2012), for missing values.
//
// Each round standardises the imputed data, and imputes again from its k leading components, each
// shrunk by (λ − σ²)/λ so that noise is not fitted. Two shortcuts leave the fixed point unchanged.
// Each row gets at once the limit of repeated imputation from the current components. And the
// components take just one step of subspace iteration from those of the previous round.
#pragma once

#include "loadstone/pca.hpp"

namespace loadstone {

Pca iterative_pca(const Source& source, const PcaOptions& options);

}  // namespace loadstone
