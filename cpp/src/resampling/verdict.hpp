// The verdict of parallel analysis, from the data's eigenvalues and a design for the draws.
#pragma once

#include <functional>

#include "loadstone/parallel_analysis.hpp"

namespace loadstone {

struct ObservedEigenvalues {
  /// Gives at least so many of the largest.
  std::function<Vector(Index ranks)> largest;
  /// Without a matrix each further one costs, so more are found only while all are retained.
  bool on_demand = false;
};

/// It chooses the options' `ranks`. Throws InputError.
ParallelAnalysis compare_with_null(const ObservedEigenvalues& observed, const Design& design,
                                   NullOptions options, double quantile, const Draws& draws);

}  // namespace loadstone
