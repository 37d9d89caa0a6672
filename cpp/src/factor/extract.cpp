#include "factor/extract.hpp"

#include <cmath>

#include "factor/minimize.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/small.hpp"
#include "rotation/arrange.hpp"

namespace loadstone {
namespace {

Vector uniquenesses_of(const Matrix<double>& loadings) {
  Vector psi = column_norms(loadings.view().transposed());
  for (double& value : psi) value = 1 - value * value;
  return psi;
}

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

}  // namespace

void extract(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options,
             Factors& result) {
  const Index p = spectrum.size();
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
                            : minimize(spectrum, reduction, std::move(start), axis ? -1 : 0.005);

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
