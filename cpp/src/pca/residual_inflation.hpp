// A fitted row contributes to the columns' standard deviations, and a new row does not. So its
// residual is smaller than a new row's, and with many columns by enough to bias an outlier limit.
#pragma once

#include "loadstone/pca.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

/// Returns the relative growth of the squared residuals when each row is scaled by leave-one-out
/// standard deviations. It is about (kurtosis − 1)/n, so a sample of the columns estimates it well.
double residual_inflation(const PreparedData& data, const Pca& fit);

}  // namespace loadstone
