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

  bool reached_bound() const { return std::ranges::count(on_lower_bound, true) > 0; }
};

/// Starts from the uniquenesses `start`, and keeps each between `lower_bound` and 1. The seed is
/// for further starts, which are tried in a Heywood case.
Minimum minimize(ReducedSpectrum& spectrum, const FitFunction& function, Vector start,
                 double lower_bound, std::uint64_t seed);

}  // namespace loadstone
