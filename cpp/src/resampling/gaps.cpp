#include "resampling/gaps.hpp"

#include <cmath>

#include "linalg/multiply.hpp"

namespace loadstone {

Gaps::Gaps(View<const double> cells, Index p) : rows(p), place(cells.rows, -1) {
  for (Index j = 0; j < cells.cols; ++j) {
    for (int i = 0; i < cells.rows; ++i) {
      if (!std::isnan(cells(i, j))) continue;
      rows[j].push_back(i);
      if (place[i] < 0) place[i] = static_cast<int>(incomplete_rows++);
    }
  }
}

Matrix<double> Gaps::pair_counts(Index n) const {
  const Index p = std::ssize(rows);
  auto counts = Matrix<double>::zeros(p, p), missing = Matrix<double>::zeros(p, incomplete_rows);
  for (Index j = 0; j < p; ++j)
    for (int row : rows[j]) missing(j, place[row]) = 1;
  if (incomplete_rows > 0) add_outer_square(missing.view(), counts.view());
  mirror_lower_triangle(counts.view());
  for (Index j = 0; j < p; ++j)
    for (Index i = 0; i < p; ++i) counts(i, j) += n - std::ssize(rows[i]) - std::ssize(rows[j]);
  return counts;
}

}  // namespace loadstone
