// A PCA of rows that must go through their correlation matrix: under pairwise deletion, or with
// correlations other than Pearson's.
#pragma once

#include "loadstone/pca.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

/// The scores are the standardised rows times the eigenvectors. Throws InputError.
Pca pca_of_correlations(PreparedData data, const PcaOptions& options);

}  // namespace loadstone
