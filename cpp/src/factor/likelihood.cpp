// The likelihood discrepancy of any loadings, whichever extraction gave them.
#include <cmath>

#include "data/checks.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "loadstone/errors.hpp"
#include "loadstone/factor.hpp"

namespace loadstone {

double likelihood_discrepancy(View<const double> correlations, View<const double> loadings) {
  const Index p = loadings.rows;
  check_shape(correlations);
  check_shape(loadings);
  if (p == 0 || correlations.rows != p || correlations.cols != p)
    throw InputError("the matrix does not match the loadings");
  const SerialBlas serial;
  const auto a = Matrix<double>::copy_of(loadings);
  Matrix<double> model = multiply(a.view(), a.view().transposed());
  auto observed = Matrix<double>::copy_of(correlations);
  for (Index j = 0; j < p; ++j) model(j, j) = 1;
  if (!lapack::cholesky(model.view()) || !lapack::cholesky(observed.view())) return std::nan("");
  // With Σ = UᵀU, R = VᵀV and the triangular W = V·U⁻¹: tr(Σ⁻¹R) = ‖W‖², and |Σ⁻¹R| = Π W_jj².
  lapack::invert_triangle(model.view());
  const Matrix<double> w = multiply(observed.view(), model.view());
  double discrepancy = inner_product(w.view(), w.view()) - p;
  for (Index j = 0; j < p; ++j) discrepancy -= 2 * std::log(w(j, j));
  return std::max(discrepancy, 0.0);
}

}  // namespace loadstone
