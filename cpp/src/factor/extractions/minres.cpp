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

/// Minimises the off-diagonal residuals with each communality h² at most 1 − floor, which is the
/// problem of Harman and Fukuda (1966).
///
/// A bound b on ψ only adds the penalty ½(h² + b − 1)², so h² still passes 1 − b. That penalty is
/// the augmented Lagrangian of the constraint, with the multiplier b − floor. So the bounds are
/// raised until the constraints hold, by steps of Barzilai and Borwein's length.
void bound_communalities(ReducedSpectrum& spectrum, const FactorOptions& options,
                         Minimum& minimum) {
  constexpr int max_rounds = 200;
  constexpr double tolerance = 2e-7;
  const Index p = spectrum.size();
  const double floor = options.uniqueness_floor;
  Vector bounds(p, floor), moves(p), excess(p);
  for (int round = 0; minimum.converged && minimum.reached_bound(); ++round) {
    const Vector psi = uniquenesses_of(minimum.point.loadings);
    double violation = 0, squares = 0, curvature = 0;
    for (Index i = 0; i < p; ++i) {
      squares += moves[i] * moves[i];
      curvature += moves[i] * (excess[i] - (floor - psi[i]));
      excess[i] = floor - psi[i];
      violation = std::max(violation, std::abs(std::max(excess[i], floor - bounds[i])));
    }
    if (violation <= tolerance) break;
    minimum.converged = round < max_rounds;
    if (!minimum.converged) break;
    const double length = curvature > 0 ? std::clamp(squares / curvature, 1.0, 100.0) : 1;
    for (Index i = 0; i < p; ++i) {
      moves[i] = std::clamp(bounds[i] + length * excess[i], floor, 1.0) - bounds[i];
      bounds[i] += moves[i];
    }
    const int steps = minimum.steps;
    minimum = minimize(spectrum, least_squares, std::move(minimum.point.parameters), bounds,
                       step_limit(options) - steps);
    minimum.steps += steps;
  }

  // The gradient is the residual on the diagonal, which is no part of this problem's value.
  for (double residual : minimum.point.gradient) minimum.point.value -= residual * residual / 2;
  set_to_floor(minimum, floor);
}

}  // namespace

const FitFunction least_squares{[](double psi) { return psi; }, 0.4, evaluate};

Minimum minres(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options) {
  return best_minimum(spectrum, least_squares, start, options.uniqueness_floor, options,
                      [&](Minimum& minimum) {
                        // psych bounds only ψ, and so can report a negative uniqueness.
                        if (options.convention != Convention::r)
                          bound_communalities(spectrum, options, minimum);
                      });
}

}  // namespace loadstone
