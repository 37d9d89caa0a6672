#include "factor/score_weights.hpp"

#include <cmath>

#include "data/column_summary.hpp"
#include "factor/extract.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/eigenvalues.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "loadstone/errors.hpp"

namespace loadstone {
namespace {

/// Of a symmetric matrix. The zero eigenvalue of a factor with no loadings stays zero.
Matrix<double> power(Matrix<double> symmetric, double exponent) {
  Eigenpairs pairs = largest_eigenpairs(symmetric.view(), symmetric.rows());
  const double negligible = 1e-14 * pairs.values[0];
  for (double& value : pairs.values) value = value > negligible ? std::pow(value, exponent) : 0;
  auto scaled = Matrix<double>::copy_of(pairs.vectors.view());
  scale_columns(scaled.view(), pairs.values);
  return multiply(scaled.view(), pairs.vectors.view().transposed());
}

/// M·(MᵀSM)^exponent.
Matrix<double> normalized(View<const double> m, View<const double> s, double exponent) {
  return multiply(m, power(multiply(m.transposed(), multiply(s, m).view()), exponent).view());
}

bool inverse_is_unreliable(View<const double> loadings, View<const double> solved,
                           Index observations) {
  if (observations > 0 && observations < 2 * loadings.rows) return true;
  Matrix<double> score_covariance = multiply(loadings.transposed(), solved);
  return largest_eigenpairs(score_covariance.view(), 1).values[0] > 1.5;
}

Matrix<double> over_uniquenesses(View<const double> loadings, Vector uniquenesses, double least) {
  for (double& value : uniquenesses) value = 1 / std::max(value, least);
  auto weighted = Matrix<double>::copy_of(loadings);
  scale_columns(weighted.view().transposed(), uniquenesses);
  return weighted;
}

/// (AAᵀ + Ψ)⁻¹A, which by Woodbury's identity is Ψ⁻¹A·(I + AᵀΨ⁻¹A)⁻¹.
Matrix<double> model_implied_solution(View<const double> loadings, const Vector& uniquenesses) {
  const Matrix<double> weighted = over_uniquenesses(loadings, uniquenesses, least_uniqueness);
  Matrix<double> inner = identity(loadings.cols);
  multiply_add(loadings.transposed(), weighted.view(), inner.view());
  return multiply(weighted.view(), power(std::move(inner), -1).view());
}

}  // namespace

ScoreBasis score_basis(View<const double> loadings, View<const double> solved, bool trusted,
                       Index observations, std::optional<ScoreMethod> method) {
  const SerialBlas serial;
  const Vector psi = uniquenesses_of(Matrix<double>::copy_of(loadings));
  ScoreBasis basis;
  basis.inverted_model =
      solved.rows == 0 || (!trusted && inverse_is_unreliable(loadings, solved, observations));
  basis.solved = basis.inverted_model ? model_implied_solution(loadings, psi)
                                      : Matrix<double>::copy_of(solved);
  if (method != ScoreMethod::bartlett && method != ScoreMethod::anderson) return basis;
  if (auto bad = numbers_where(loadings.rows, [&](Index i) { return psi[i] <= 0; }); !bad.empty())
    throw InputError(
        "Bartlett and Anderson-Rubin scores need positive uniquenesses (take regression scores, or "
        "fewer factors), and there is a Heywood case",
        std::move(bad));
  basis.over_uniquenesses = over_uniquenesses(loadings, psi, 0);
  return basis;
}

Matrix<double> score_mixing(ScoreMethod method, View<const double> with_loadings,
                            View<const double> covariance, View<const double> rotation,
                            View<const double> phi) {
  for (const View<const double>& square : {with_loadings, covariance, rotation, phi})
    if (phi.rows == 0 || square.rows != phi.rows || square.cols != phi.rows)
      throw InputError("the score weights and the rotation differ in their number of factors");
  const SerialBlas serial;
  switch (method) {
    case ScoreMethod::regression:  // W = R⁻¹·L·Φ
      return multiply(rotation, phi);
    case ScoreMethod::bartlett:  // W = Ψ⁻¹L·(LᵀΨ⁻¹L)⁻¹
      return normalized(rotation, with_loadings, -1);
    case ScoreMethod::anderson:  // whitened
      return normalized(rotation, covariance, -0.5);
    case ScoreMethod::tenberge: {  // whitened, and then given Φ
      const Matrix<double> root = power(Matrix<double>::copy_of(phi), 0.5);
      const Matrix<double> mix = multiply(rotation, root.view());
      return multiply(normalized(mix.view(), covariance, -0.5).view(), root.view());
    }
  }
  throw InputError("unknown score method");
}

}  // namespace loadstone
