#include "factor/extract.hpp"

#include <cmath>

#include "factor/minimize.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/small.hpp"
#include "loadstone/errors.hpp"
#include "rotation/arrange.hpp"

namespace loadstone {
namespace {

/// Principal axis as R and SPSS iterate it, stopping short of its fixed point.
Minimum iterate_communalities(ReducedSpectrum& spectrum, Vector psi, Convention convention) {
  Minimum found{{}, false, std::vector<bool>(psi.size())};
  for (int round = 0; round < (convention == Convention::r ? 50 : 25) && !found.converged;
       ++round) {
    found.at = discrepancy(spectrum, Reduction::subtracted, std::move(psi), 1e-10);
    // The gradient is the change in the communalities. R watches their sum, and SPSS each one.
    double sum = 0, largest = 0;
    for (double change : found.at.gradient)
      sum += change, largest = std::max(largest, std::abs(change));
    found.converged = (convention == Convention::r ? std::abs(sum) : largest) <= 1e-3;
    psi = uniquenesses_of(found.at.loadings);
  }
  return found;
}

/// A uniqueness on its bound is the mark of a discrepancy with several minima. Where a fit is
/// cheap, a few other starts then look for a lower one.
Minimum best_minimum(ReducedSpectrum& spectrum, Reduction reduction, Vector start, double lowest,
                     const FactorOptions& options) {
  Minimum best = minimize(spectrum, reduction, start, lowest);
  const bool doubtful =
      std::count(best.on_lower_bound.begin(), best.on_lower_bound.end(), true) > 0;
  if (!doubtful || !spectrum.exact() || options.factors == 1) return best;
  Random random(options.seed);
  for (int attempt = 0; attempt < 10; ++attempt) {
    // No uniqueness exceeds what the other variables leave unexplained, which the first start is.
    // Near a singular matrix that leaves no room, so the later starts range over all of (0, 1).
    Vector other(start.size());
    fill_uniform({other.data(), spectrum.size(), 1}, random);
    for (std::size_t i = 0; i < other.size(); ++i)
      other[i] = attempt < 5 ? start[i] * (0.6 + 0.23 * other[i]) : 0.5 + 0.28 * other[i];
    Minimum found = minimize(spectrum, reduction, std::move(other), lowest);
    if (found.converged && found.at.value < best.at.value - 1e-8) best = std::move(found);
  }
  return best;
}

}  // namespace

Vector uniquenesses_of(const Matrix<double>& loadings) {
  Vector psi = column_norms(loadings.view().transposed());
  for (double& value : psi) value = 1 - value * value;
  return psi;
}

void extract(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options,
             Factors& result) {
  const Index p = spectrum.size();
  if (!(options.uniqueness_floor > 0 && options.uniqueness_floor < 1))
    throw InputError("the floor of the uniquenesses must be between 0 and 1");
  if (start.empty())
    start = uniquenesses_of(discrepancy(spectrum, Reduction::subtracted, Vector(p), 0.03).loadings);

  // Principal axis's fixed point is the least-squares minimum without minres's bound. Its own bound
  // only stops a communality that would grow for ever.
  const bool axis = options.extraction == Extraction::principal_axis;
  const Reduction reduction = options.extraction == Extraction::maximum_likelihood
                                  ? Reduction::divided
                                  : Reduction::subtracted;
  const Minimum found = axis && options.convention != Convention::none
                            ? iterate_communalities(spectrum, std::move(start), options.convention)
                            : best_minimum(spectrum, reduction, std::move(start),
                                           axis ? -1 : options.uniqueness_floor, options);

  const View<const double> loadings = found.at.loadings.view();
  result.loadings =
      multiply(loadings, arrangement(loadings, identity(loadings.cols).view()).view());
  result.converged = found.converged;
  const Vector psi = uniquenesses_of(result.loadings);
  for (Index i = 0; i < p; ++i) {
    if (found.on_lower_bound[i] || psi[i] <= 0) result.heywood.push_back(i);
    if (found.on_lower_bound[i] && axis) result.converged = false;
  }
}

}  // namespace loadstone
