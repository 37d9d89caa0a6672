#include "linalg/orthonormalize.hpp"

#include <cmath>

namespace loadstone {
namespace {

double last_nonnegligible_entry(View<const double> columns, Index j) {
  double largest = 0;
  for (Index i = 0; i < columns.rows; ++i) largest = std::max(largest, std::abs(columns(i, j)));
  for (Index i = columns.rows - 1; i >= 0; --i)
    if (std::abs(columns(i, j)) > 1e-3 * largest) return columns(i, j);
  return 0;
}

}  // namespace

Vector conventional_signs(View<const double> columns) {
  Vector signs(columns.cols);
  for (Index j = 0; j < columns.cols; ++j) {
    double sum = 0, absolute_sum = 0;
    for (Index i = 0; i < columns.rows; ++i) {
      sum += columns(i, j);
      absolute_sum += std::abs(columns(i, j));
    }
    const double deciding =
        std::abs(sum) > 1e-6 * absolute_sum ? sum : last_nonnegligible_entry(columns, j);
    signs[j] = deciding < 0 ? -1 : 1;
  }
  return signs;
}

}  // namespace loadstone
