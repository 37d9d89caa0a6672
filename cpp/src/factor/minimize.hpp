// Minimises a discrepancy over bounded uniquenesses.
//
// The steps are L-BFGS's, built on the approximate Hessian P∘P in place of a multiple of I. Where
// the model fits, that is nearly Newton's method; where it does not, the updates make up for it.
#pragma once

#include "factor/discrepancy.hpp"

namespace loadstone {

struct Minimum {
  Discrepancy at;
  bool converged = false;
  std::vector<bool> on_lower_bound;
};

/// Starts from the uniquenesses `start`, and keeps each between `lowest` and 1.
Minimum minimize(ReducedSpectrum& spectrum, Reduction reduction, Vector start, double lowest);

}  // namespace loadstone
