// A row has a part in its columns' standard deviations, which a new row has not. So its residual
// is smaller than a new row's, and with many columns by enough to spoil a limit for outliers.
#pragma once

#include "loadstone/pca.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

/// The share by which the squared residuals grow when each row is scaled by the others' standard
/// deviations. It is about (kurtosis − 1)/n, so a sample of the columns tells it well enough.
double residual_inflation(const PreparedData& data, const Pca& fit);

}  // namespace loadstone
