#include "sparse/sparse_cloud.hpp"

#include "parallel/parallel_for.hpp"

namespace loadstone {

SparseCloud::SparseCloud(const Compressed& matrix, const std::vector<Index>& stored,
                         const Cloud& cloud)
    : matrix_(matrix),
      points_are_rows_(cloud.points() == Points::rows),
      points_are_lines_(cloud.points_are_contiguous()),
      column_factors_(matrix.view().cols, 2) {
  const Index n = matrix.view().rows, p = matrix.view().cols;
  const double* row_factors = cloud.row_factors().empty() ? nullptr : cloud.row_factors().data();
  double *scales = &column_factors_(0, 0), *bases = &column_factors_(0, 1);
  rows_ = {n, row_factors, row_factors};
  columns_ = {p, scales, bases};
  points_ = points_are_rows_ ? rows_ : columns_;
  dimensions_ = points_are_rows_ ? columns_ : rows_;

  const Standardization& z = cloud.standardization();
  const bool adjusts = cloud.fills_missing() || std::count(stored.begin(), stored.end(), n) > 0;
  const double factor = cloud.factor();
  double max_base = 0, squares = 0;
  for (Index j = 0; j < p; ++j) {
    const Index entries = stored.empty() ? 0 : stored[j];
    const double shift = entries == n ? z.center[j] : 0;
    const double base = (shift - z.center[j]) * z.multiplier[j] + z.offset[j];
    scales[j] = z.multiplier[j] * factor;
    bases[j] = base * factor;
    squares += bases[j] * bases[j];
    max_base = std::max(max_base, std::abs(bases[j]) * static_cast<double>(entries > 0));
    if (!adjusts) continue;
    shift_.push_back(shift);
    const double fill = z.multiplier[j] == 0 ? 0 : (z.fill[j] - base) / z.multiplier[j];
    needs_dense_blocks_ |= cloud.fills_missing() && z.multiplier[j] == 0 && z.fill[j] != base;
    fill_.push_back(cloud.fills_missing() ? fill : NAN);
  }
  needs_dense_blocks_ |= max_base > 2048;
  zero_row_squares_ = squares;
}

void SparseCloud::center_and_fill(Band& band, LineStore& store) const {
  if (shift_.empty()) return;
  double* values = store.writable_values(band.lines);
  for_each_entry(band.lines, [&](Index line, Index entry) {
    const Index j =
        matrix_.by_row() ? band.first_index + band.lines.indices[entry] : band.first_line + line;
    values[entry] = std::isnan(values[entry]) ? fill_[j] : values[entry] - shift_[j];
  });
}

void SparseCloud::for_each_batch(int workers, Index step, const Visit& visit) const {
  parallel_for(workers, [&](int worker) {
    LineStore store;
    const auto read = [&](Range lines) {
      Band band{points_are_lines_ ? lines : Range{0, points_.size}, matrix_.read(lines, store),
                lines.begin, 0};
      center_and_fill(band, store);
      visit(worker, band, store);
    };
    const Range assigned = matrix_.share(worker, workers);
    step == 0 ? matrix_.for_each_batch(assigned, read) : for_each_piece(assigned, step, read);
  });
}

void SparseCloud::for_each_band(int workers, Index step, Index width, const Visit& visit) const {
  if (points_are_lines_) return for_each_batch(workers, step, visit);
  if (step == 0) {
    // A window fits the L2 cache, unless that leaves each line too few entries to pay for a visit.
    const double per_point = (matrix_.entries() + 1.0) / points_.size;
    const double window_size =
        std::max(4e5 / (12 * per_point + 8 * width), 64 * matrix_.lines() / per_point);
    step = 1 + static_cast<Index>(std::min<double>(window_size, points_.size));
  }
  parallel_for(workers, [&](int worker) {
    LineStore store;
    std::vector<Index> cursors;
    for_each_piece(share(points_.size, worker, workers), step, [&](Range window) {
      Band band{window, matrix_.read({0, matrix_.lines()}, window, store, cursors), 0,
                window.begin};
      center_and_fill(band, store);
      visit(worker, band, store);
    });
  });
}

}  // namespace loadstone
