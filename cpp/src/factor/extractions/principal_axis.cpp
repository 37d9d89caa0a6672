// Principal axis factoring puts the communalities on R's diagonal and extracts again, until they
// stop changing.
#include <cmath>
#include <utility>

#include "factor/extraction.hpp"

namespace loadstone {
namespace {

/// Iterates as R or SPSS does. Both stop short of the fixed point.
Minimum iterate_communalities(ReducedSpectrum& spectrum, Vector psi, const FactorOptions& options) {
  const bool as_r = options.convention == Convention::r;
  Minimum minimum{{}, false, std::vector<bool>(psi.size())};
  for (int round = 0; round < step_limit(options, as_r ? 50 : 25) && !minimum.converged; ++round) {
    const Eigenpairs& pairs = spectrum.at(psi, Reduction::subtracted, 1e-10);
    // R gives no loadings to a factor whose eigenvalue is negative. SPSS takes its magnitude.
    Vector lengths(pairs.values.begin(), pairs.values.begin() + spectrum.factors());
    for (double& value : lengths) value = std::sqrt(as_r ? std::max(value, 0.0) : std::abs(value));
    minimum.point = from_eigenvectors(spectrum, pairs, std::move(lengths), 0, 0);
    const Vector previous = std::exchange(psi, uniquenesses_of(minimum.point.loadings));
    // R watches the sum of the changes in the communalities, and SPSS each one.
    double sum = 0, largest = 0;
    for (std::size_t i = 0; i < psi.size(); ++i)
      sum += psi[i] - previous[i], largest = std::max(largest, std::abs(psi[i] - previous[i]));
    minimum.converged = (as_r ? std::abs(sum) : largest) <= 1e-3;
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
