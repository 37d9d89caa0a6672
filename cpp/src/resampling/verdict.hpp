// The verdict of parallel analysis: which observed eigenvalues stand above the simulated ones.
#pragma once

#include "loadstone/parallel_analysis.hpp"

namespace loadstone {

/// `simulated` has a row for each rank, and a column for each draw. An eigenvalue that exceeds its
/// threshold by less than the share `rounding` counts as tied with it, and is not retained.
ParallelAnalysis verdict(Vector observed, View<const double> simulated, double quantile,
                         double rounding);

}  // namespace loadstone
