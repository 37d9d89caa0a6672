#include "resampling/alignment.hpp"

#include <cmath>

#include "linalg/multiply.hpp"

namespace loadstone {
namespace {

/// For each column, the row that gives the greatest total of |gain|: the Hungarian method, which
/// adds one row at a time along a shortest augmenting path.
std::vector<Index> best_assignment(View<const double> gain) {
  const Index k = gain.rows, free = -1;
  std::vector<Index> row_of(k + 1, free), previous(k + 1);  // column k is where each path starts
  Vector row_price(k), col_price(k + 1);
  for (Index row = 0; row < k; ++row) {
    Vector distance(k + 1, HUGE_VAL);
    std::vector<bool> reached(k + 1);
    Index col = k;
    for (row_of[k] = row; row_of[col] != free;) {
      reached[col] = true;
      const Index from = row_of[col];
      Index nearest = free;
      for (Index j = 0; j < k; ++j) {
        if (reached[j]) continue;
        const double reduced = -std::abs(gain(from, j)) - row_price[from] - col_price[j];
        if (reduced < distance[j]) distance[j] = reduced, previous[j] = col;
        if (nearest == free || distance[j] < distance[nearest]) nearest = j;
      }
      const double step = distance[nearest];
      for (Index j = 0; j <= k; ++j) {
        if (reached[j]) row_price[row_of[j]] += step, col_price[j] -= step;
        if (!reached[j]) distance[j] -= step;
      }
      col = nearest;
    }
    for (; col != k; col = previous[col]) row_of[col] = row_of[previous[col]];
  }
  row_of.pop_back();
  return row_of;
}

}  // namespace

Matrix<double> alignment(View<const double> loadings, View<const double> reference) {
  const Matrix<double> products = multiply(loadings.transposed(), reference);
  const std::vector<Index> match = best_assignment(products.view());
  auto permutation = Matrix<double>::zeros(loadings.cols, loadings.cols);
  for (Index j = 0; j < loadings.cols; ++j)
    permutation(match[j], j) = products(match[j], j) < 0 ? -1 : 1;
  return permutation;
}

}  // namespace loadstone
