#include "data/imputed_source.hpp"

#include "linalg/multiply.hpp"

namespace loadstone {

ImputedSource::ImputedSource(const Source& incomplete, const Standardization& z,
                             View<const double> left, View<const double> right)
    : incomplete_(incomplete), left_(left.rows, left.cols + 1), right_(right.rows, right.cols + 1) {
  const Index k = left.cols;
  copy(left, left_.view().col_block({0, k}));
  std::fill_n(&left_(0, k), left.rows, 1.0);
  for (Index j = 0; j < right.rows; ++j) {
    for (Index l = 0; l < k; ++l) right_(j, l) = right(j, l) / z.multiplier[j];
    right_(j, k) = z.center[j] - z.offset[j] / z.multiplier[j];
  }
}

Matrix<double> ImputedSource::times(View<const double> probes) const {
  const Range model{0, left_.cols() - 1};
  return multiply(left_.view().col_block(model),
                  multiply(right_.view().col_block(model).transposed(), probes).view());
}

Cells ImputedSource::fetch(Range rows, Range cols, Buffer& scratch) const {
  const View<double> block = scratch.aligned_matrix<double>(rows.size(), cols.size(), order());
  const bool by_row = order() == Order::row_major;
  const View<double> runs = by_row ? block.transposed() : block;
  const View<const double> left = left_.view().row_block(rows),
                           right = right_.view().row_block(cols);
  set_zero(runs);
  multiply_add(by_row ? right : left, (by_row ? left : right).transposed(), runs);
  Buffer inner_scratch;
  std::visit(
      [&](auto cells) {
        if (by_row) cells = cells.transposed();
        for (Index j = 0; j < runs.cols; ++j) {
          const auto* from = &cells(0, j);
          double* to = &runs(0, j);
          for (Index i = 0; i < runs.rows; ++i) to[i] = from[i] == from[i] ? from[i] : to[i];
        }
      },
      incomplete_.fetch(rows, cols, inner_scratch));
  return View<const double>(block);
}

}  // namespace loadstone
