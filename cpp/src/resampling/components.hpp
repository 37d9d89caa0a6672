// A PCA of rows by any method of correlation and any rule for missing cells.
#pragma once

#include "loadstone/resampling.hpp"

namespace loadstone {

/// By the recipe's method and rule, with these weights for the rows, and without scores.
Pca components_of(const Source& rows, const Vector& weights, const Recipe& recipe,
                  PcaOptions options);

}  // namespace loadstone
