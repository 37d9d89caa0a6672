// Maximum likelihood minimises ln|Σ| + tr(Σ⁻¹R) over ln ψ. R need not be invertible.
#include <cmath>

#include "factor/extraction.hpp"
#include "linalg/orthonormalize.hpp"

namespace loadstone {
namespace {

/// The loadings are Ψ^½·V·√(θ − 1) for the eigenvalues θ > 1 of Ψ^−½·R·Ψ^−½. The value omits a
/// constant.
Evaluation evaluate(ReducedSpectrum& spectrum, Vector log_psi, double tolerance) {
  const Index p = spectrum.size();
  Vector psi(p), sqrt_psi(p), lengths;
  for (Index i = 0; i < p; ++i) sqrt_psi[i] = std::sqrt(psi[i] = std::exp(log_psi[i]));
  // The gradient is divided by ψ, which magnifies the eigenvectors' error.
  tolerance *= std::min(1.0, 50 * std::ranges::min(psi));
  const Eigenpairs& pairs = spectrum.at(psi, Reduction::divided, tolerance);
  double explained = 0;
  for (Index j = 0; j < spectrum.factors() && pairs.values[j] > 1; ++j) {
    lengths.push_back(std::sqrt(pairs.values[j] - 1));
    explained += pairs.values[j] - std::log(pairs.values[j]) - 1;
  }
  Evaluation point = from_eigenvectors(spectrum, pairs, std::move(lengths), explained, tolerance);
  scale_columns(point.loadings.view().transposed(), sqrt_psi);
  const Vector row_norms = column_norms(point.loadings.view().transposed());
  for (Index i = 0; i < p; ++i) {
    point.gradient[i] = (row_norms[i] * row_norms[i] + psi[i] - 1) / psi[i];
    point.value += log_psi[i] + 1 / psi[i];
  }
  point.parameters = std::move(log_psi);
  return point;
}

}  // namespace

Minimum maximum_likelihood(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options) {
  const FitFunction likelihood{[](double psi) { return std::log(psi); }, 1.5, evaluate, 9};
  Minimum minimum = best_minimum(spectrum, likelihood, start, options.uniqueness_floor, options);
  // At the bound, 1 − h² is ψ·(1 − gradient), which is slightly less than ψ. R leaves it so.
  if (options.convention != Convention::r) set_to_floor(minimum, options.uniqueness_floor);
  return minimum;
}

}  // namespace loadstone
