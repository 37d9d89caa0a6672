// Principal axis factoring puts the communalities on R's diagonal and extracts again, until they
// stop changing.
#include <cmath>

#include "factor/extraction.hpp"

namespace loadstone {
namespace {

/// Iterates as R or SPSS does. Both stop short of the fixed point.
Minimum iterate_communalities(ReducedSpectrum& spectrum, Vector psi, const FactorOptions& options) {
  const bool as_r = options.convention == Convention::r;
  Minimum minimum{{}, false, std::vector<bool>(psi.size())};
  for (int round = 0; round < step_limit(options, as_r ? 50 : 25) && !minimum.converged; ++round) {
    minimum.point = least_squares.evaluate(spectrum, std::move(psi), 1e-10);
    // The gradient is the change in the communalities. R watches their sum, and SPSS each one.
    double sum = 0, largest = 0;
    for (double change : minimum.point.gradient)
      sum += change, largest = std::max(largest, std::abs(change));
    minimum.converged = (as_r ? std::abs(sum) : largest) <= 1e-3;
    psi = uniquenesses_of(minimum.point.loadings);
  }
  return minimum;
}

}  // namespace

Minimum principal_axis(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options) {
  if (options.convention != Convention::none)
    return iterate_communalities(spectrum, std::move(start), options);
  // The fixed point is the least-squares minimum without minres's floor on the uniquenesses. The
  // bound of −1 only stops a communality that would grow for ever.
  Minimum minimum = best_minimum(spectrum, least_squares, start, -1, options);
  minimum.converged &= !minimum.reached_bound();
  return minimum;
}

}  // namespace loadstone
