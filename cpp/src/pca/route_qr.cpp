// Blocked QR, then the SVD of R. This never squares the data, so it resolves every eigenvalue.
#include "data/memory.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/singular_vectors.hpp"
#include "passes/triangular_factor.hpp"
#include "pca/routes.hpp"

namespace loadstone {

Decomposition by_qr(const Cloud& cloud, const Request& request) {
  const Index m = cloud.dimension();
  lapack::require_decomposable(m);
  require_memory(8.0 * m * m + svd_bytes(m), ask_for_less, "a QR decomposition of order ", m);
  const Matrix<double> r = triangular_factor(cloud, request.threads);
  Eigenpairs pairs = right_singular_pairs(r.view(), request.count, request.threads);
  for (double& value : pairs.values) value *= value;
  request.trim(pairs);
  // Singular values are accurate to about 3e-14·σ₁.
  const double residual = 1e-15 * pairs.values[0], noise = 1e-27 * pairs.values[0];
  Decomposition result{std::move(pairs), cloud.points(), Solver::qr, residual, noise};
  if (should_keep_gram(r.rows())) result.gram = multiply(r.view().transposed(), r.view());
  return result;
}

double qr_route_cost(const Cloud& cloud) {
  return triangular_factor_cost(cloud) + svd_cost(cloud.dimension());
}

}  // namespace loadstone
