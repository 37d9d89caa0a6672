#include <cmath>

#include "data/message.hpp"
#include "factor/extraction.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/small.hpp"
#include "rotation/rotate.hpp"

namespace loadstone {
namespace {

auto method_of(Extraction extraction) {
  switch (extraction) {
    case Extraction::minres:
      return minres;
    case Extraction::maximum_likelihood:
      return maximum_likelihood;
    case Extraction::principal_axis:
      return principal_axis;
  }
  throw InputError("unknown extraction method");
}

}  // namespace

Vector uniquenesses_of(const Matrix<double>& loadings) {
  Vector psi = column_norms(loadings.view().transposed());
  for (double& value : psi) value = 1 - value * value;
  return psi;
}

void set_to_floor(Minimum& minimum, double floor) {
  const Vector psi = uniquenesses_of(minimum.point.loadings);
  Vector scales(psi.size(), 1.0);
  for (std::size_t i = 0; i < psi.size(); ++i) {
    // The search leaves a bound uniqueness at the floor to within its tolerance, or below it.
    if (psi[i] >= floor + (minimum.on_lower_bound[i] ? 1e-4 * floor : 0)) continue;
    scales[i] = std::sqrt((1 - floor) * (1 - 1e-14) / (1 - psi[i]));  // This allows for rounding.
    minimum.on_lower_bound[i] = true;
  }
  scale_columns(minimum.point.loadings.view().transposed(), scales);
}

void require_factors(Index factors, Index most, const std::string& limits) {
  if (factors < 1 || factors > most)
    throw InputError(
        message(factors, " factors were asked for, but ", limits, " allow at most ", most));
}

void extract(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options,
             Factors& result) {
  const Index p = spectrum.size();
  if (!(options.uniqueness_floor > 0 && options.uniqueness_floor < 1))
    throw InputError("the floor of the uniquenesses must be between 0 and 1");
  if (options.max_iterations < 0) throw InputError("the limit on the iterations is negative");
  if (start.empty())
    start = uniquenesses_of(least_squares.evaluate(spectrum, Vector(p), 0.03).loadings);
  const Minimum minimum = method_of(options.extraction)(spectrum, std::move(start), options);

  const View<const double> loadings = minimum.point.loadings.view();
  result.loadings =
      multiply(loadings, sort_and_reflect(loadings, identity(loadings.cols).view()).view());
  result.converged = minimum.converged;
  const Vector psi = uniquenesses_of(result.loadings);
  for (Index i = 0; i < p; ++i)
    if (minimum.on_lower_bound[i] || psi[i] <= 0) result.heywood.push_back(i);
}

}  // namespace loadstone
