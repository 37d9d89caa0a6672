// Minres, or unweighted least squares, minimises ½‖R − Ψ − A·Aᵀ‖². R need not be invertible.
#include <cmath>

#include "factor/extraction.hpp"
#include "linalg/orthonormalize.hpp"

namespace loadstone {
namespace {

/// The loadings are V·√λ for the positive eigenvalues λ of R − Ψ. The value omits a constant.
Evaluation evaluate(ReducedSpectrum& spectrum, Vector psi, double tolerance) {
  const Eigenpairs& pairs = spectrum.at(psi, Reduction::subtracted, tolerance);
  Vector lengths;
  double explained = 0;
  for (Index j = 0; j < spectrum.factors() && pairs.values[j] > 0; ++j) {
    lengths.push_back(std::sqrt(pairs.values[j]));
    explained += pairs.values[j] * pairs.values[j] / 2;
  }
  Evaluation point = from_eigenvectors(spectrum, pairs, std::move(lengths), explained, tolerance);
  const Vector row_norms = column_norms(point.loadings.view().transposed());
  for (Index i = 0; i < spectrum.size(); ++i) {
    point.gradient[i] = row_norms[i] * row_norms[i] + psi[i] - 1;
    point.value += (1 - psi[i]) * (1 - psi[i]) / 2;
  }
  point.parameters = std::move(psi);
  return point;
}

}  // namespace

const FitFunction least_squares{[](double psi) { return psi; }, 0.4, evaluate};

Minimum minres(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options) {
  return minimize(spectrum, least_squares, std::move(start), options.uniqueness_floor,
                  options.seed);
}

}  // namespace loadstone
