// Rounding in a Gram matrix destroys its small eigenvalues, but not the span of their eigenvectors:
// a contamination of ε·λ₁/λ by a larger pair moves one by only (ε·λ₁)²/λ. So Rayleigh-Ritz on that
// span recovers them, using products with the data, which lose half as many digits.
#include "linalg/eigenvalues.hpp"
#include "linalg/multiply.hpp"
#include "linalg/symmetric_eigen.hpp"
#include "passes/cloud_operator.hpp"
#include "pca/routes.hpp"

namespace loadstone {

bool refine_small_eigenvalues(const Cloud& cloud, Index first, double budget, int threads,
                              Eigenpairs& pairs) {
  CloudOperator<double> exact(cloud, threads);
  const Index m = pairs.count();
  Vector& values = pairs.values;
  // Each round resolves the next five orders of magnitude.
  while (first < m) {
    const Index count = m - first;
    if ((budget -= exact.cost(count) + symmetric_eigen_cost(count, count)) < 0) return false;
    const View<double> v = pairs.vectors.view().col_block({first, m});
    Matrix<double> products(m, count);
    exact.apply(v, products.view());
    // The lower triangle has each entry from the smaller of its two products, which errs less.
    Matrix<double> projected = multiply(products.view().transposed(), v);
    const Eigenpairs ritz = largest_eigenpairs(projected.view(), count, threads);
    copy(multiply(v, ritz.vectors.view()).view(), v);
    for (Index j = first; j < m; ++j)  // Rounding must not break the descending order.
      values[j] = std::min(ritz.values[j - first], values[j - 1]);

    const double largest = values[first];
    if (5 * symmetric_eigen_rounding * largest < refinement_noise * values[0]) break;
    while (first < m && values[first] >= 1e-5 * largest) ++first;
  }
  return true;
}

}  // namespace loadstone
