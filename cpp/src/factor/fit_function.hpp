// A fit function is what an extraction minimises. It depends on the uniquenesses ψ alone, because
// for a given ψ the best loadings come from the leading eigenvectors of the reduced matrix.
#pragma once

#include "factor/reduced_spectrum.hpp"

namespace loadstone {

/// This holds a fit function's value at one point, with the loadings that belong to that point.
struct Evaluation {
  Vector parameters;
  double value = 0;
  double rounding = 0;  ///< the numerical error of `value`
  Vector gradient;      ///< with respect to the parameters
  Matrix<double> loadings;
  /// These are the eigenvectors V behind the loadings. Where the model fits, the Hessian is P∘P,
  /// with P = I − V·Vᵀ.
  Matrix<double> directions;
};

struct FitFunction {
  /// Converts a uniqueness to the parameter that the optimiser varies.
  double (*parameter_of)(double uniqueness);
  double longest_step;  ///< the largest change in one parameter per step
  /// Evaluates the function, with eigenvectors that are accurate to `tolerance` radians.
  Evaluation (*evaluate)(ReducedSpectrum& spectrum, Vector parameters, double tolerance);
  int few_steps = 7;  ///< A search that takes more steps is repeated from other starts.
};

/// Starts an evaluation whose value is −`explained`. Its loadings are the first eigenvectors times
/// `lengths`, and are zero for any further factors.
inline Evaluation from_eigenvectors(const ReducedSpectrum& spectrum, const Eigenpairs& pairs,
                                    Vector lengths, double explained, double tolerance) {
  const Index p = spectrum.size(), k = spectrum.factors();
  const View<const double> vectors = pairs.vectors.view();
  Evaluation point{{},
                   -explained,
                   (explained + p) * (1e-13 + (spectrum.exact() ? 0 : tolerance * tolerance)),
                   Vector(p),
                   Matrix<double>::copy_of(vectors.col_block({0, k})),
                   Matrix<double>::copy_of(vectors.col_block({0, std::ssize(lengths)}))};
  lengths.resize(k);
  scale_columns(point.loadings.view(), lengths);
  return point;
}

}  // namespace loadstone
