#include "rotation/rotate.hpp"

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

}  // namespace loadstone
