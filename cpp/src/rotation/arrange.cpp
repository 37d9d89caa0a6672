#include "rotation/rotate.hpp"

#include <cmath>
#include <numeric>

#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"

namespace loadstone {

Matrix<double> sort_and_reflect(View<const double> loadings, View<const double> phi, Index first) {
  const Index k = loadings.cols;
  const Matrix<double> explained = multiply(phi, multiply(loadings.transposed(), loadings).view());
  std::vector<Index> order(k);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin() + first, order.end(),
                   [&](Index a, Index b) { return explained(a, a) > explained(b, b); });
  const Vector signs = conventional_signs(loadings);
  auto permutation = Matrix<double>::zeros(k, k);
  for (Index j = 0; j < k; ++j) permutation(order[j], j) = signs[order[j]];
  return permutation;
}

Matrix<double> reflect(View<const double> loadings, View<const double> target) {
  const Vector signs = conventional_signs(loadings);
  auto reflection = Matrix<double>::zeros(loadings.cols, loadings.cols);
  for (Index j = 0; j < loadings.cols; ++j) {
    bool sign_is_set = false;
    for (Index i = 0; i < target.rows; ++i) sign_is_set |= std::abs(target(i, j)) > 0;
    reflection(j, j) = sign_is_set ? 1 : signs[j];
  }
  return reflection;
}

}  // namespace loadstone
