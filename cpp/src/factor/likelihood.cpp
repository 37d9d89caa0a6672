// The likelihood discrepancy of any loadings, whichever extraction gave them.
#include <cmath>

#include "data/checks.hpp"
#include "factor/likelihood.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "loadstone/errors.hpp"
#include "loadstone/factor.hpp"

namespace loadstone {

Matrix<double> implied_correlations(View<const double> loadings) {
  auto sigma = Matrix<double>::zeros(loadings.rows, loadings.rows);
  if (loadings.cols > 0) multiply_add(loadings, loadings.transposed(), sigma.view());
  for (Index j = 0; j < loadings.rows; ++j) sigma(j, j) = 1;
  return sigma;
}

double likelihood_discrepancy(View<const double> correlations, View<const double> loadings) {
  const Index p = loadings.rows;
  check_shape(correlations);
  check_shape(loadings);
  if (p == 0 || correlations.rows != p || correlations.cols != p)
    throw InputError("the matrix does not match the loadings");
  const SerialBlas serial;
  Matrix<double> model = implied_correlations(Matrix<double>::copy_of(loadings).view());
  auto observed = Matrix<double>::copy_of(correlations);
  if (!lapack::cholesky(model.view()) || !lapack::cholesky(observed.view())) return std::nan("");
  // With Σ = UᵀU, R = VᵀV and the triangular W = V·U⁻¹: tr(Σ⁻¹R) = ‖W‖², and |Σ⁻¹R| = Π W_jj².
  lapack::invert_triangle(model.view());
  const Matrix<double> w = multiply(observed.view(), model.view());
  double discrepancy = inner_product(w.view(), w.view()) - p;
  for (Index j = 0; j < p; ++j) discrepancy -= 2 * std::log(w(j, j));
  return std::max(discrepancy, 0.0);
}

}  // namespace loadstone
