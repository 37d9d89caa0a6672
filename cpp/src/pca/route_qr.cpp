// Blocked QR, then the SVD of R. This never squares the data, so it resolves every eigenvalue.
#include "linalg/blas_threads.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "passes/triangular_factor.hpp"
#include "pca/routes.hpp"

namespace loadstone {
namespace {

double svd_cost(double size) { return (25 * size + 6000) * size * size; }

}  // namespace

Decomposition by_qr(const Cloud& cloud, const Request& request) {
  lapack::require_decomposable(cloud.dimension());
  const Matrix<double> r = triangular_factor(cloud, request.threads);
  const ThreadedBlas threaded(svd_cost(r.rows()), request.threads);
  lapack::Svd svd = lapack::svd(r.view());
  svd.values.resize(request.count);
  for (double& value : svd.values) value *= value;
  Eigenpairs pairs{
      std::move(svd.values),
      Matrix<double>::copy_of(svd.vt.view().row_block({0, request.count}).transposed())};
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
