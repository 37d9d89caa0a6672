// Minimises a fit function over bounded uniquenesses.
//
// The steps are those of L-BFGS, built on the approximate Hessian P∘P in place of a multiple of I.
// Where the model fits, that is nearly Newton's method. Where it does not, the updates correct it.
#pragma once

#include "factor/fit_function.hpp"

namespace loadstone {

struct Minimum {
  Evaluation point;
  bool converged = false;
  std::vector<bool> on_lower_bound;  ///< for each uniqueness
  int steps = 0;

  bool reached_bound() const { return std::ranges::count(on_lower_bound, true) > 0; }
};

/// Finds a local minimum from the parameters `start`, and keeps each uniqueness between its lower
/// bound and 1.
Minimum minimize(ReducedSpectrum& spectrum, const FitFunction& function, Vector start,
                 const Vector& lower_bounds, int max_steps);

}  // namespace loadstone
