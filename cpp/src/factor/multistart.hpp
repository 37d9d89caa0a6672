// Looks for the lowest of a fit function's local minima.
#pragma once

#include <functional>

#include "factor/minimize.hpp"
#include "loadstone/factor.hpp"

namespace loadstone {

/// This is the limit on the steps from one start, unless the options set another.
inline int step_limit(const FactorOptions& options, int usual = 2000) {
  return options.max_iterations > 0 ? options.max_iterations : usual;
}

/// Minimises from the uniquenesses `start`, and from further starts if the fit proves hard.
/// `constrain` may move a minimum to a point that meets further constraints, and is no lower.
Minimum best_minimum(ReducedSpectrum& spectrum, const FitFunction& function, const Vector& start,
                     double lower_bound, const FactorOptions& options,
                     const std::function<void(Minimum&)>& constrain = {});

}  // namespace loadstone
