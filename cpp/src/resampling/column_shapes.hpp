// The shapes of the data's columns decide which null is valid, and how it is best drawn.
#pragma once

#include "parallel/parallel_for.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

/// Calls visit(i, j, value) for each cell. Unlike `scan`, it reads blocks that are large enough for
/// data on a disk or a cluster.
template <class Visit>
void for_each_cell(const Source& source, Visit visit) {
  const bool by_row = source.order() == Order::row_major;
  const Range rows{0, source.rows()}, cols{0, source.cols()};
  const Index block_cells = source.storage_passes() ? 4'000'000 : 65'536;
  const Index lines = std::max<Index>(block_cells / (by_row ? cols : rows).size(), 1);
  Buffer scratch;
  for_each_piece(by_row ? rows : cols, lines, [&](Range piece) {
    if (before_each_pass) before_each_pass();
    const auto visit_block = [&](auto cells) {
      if (by_row) {
        for (Index i = 0; i < cells.rows; ++i)
          for (Index j = 0; j < cells.cols; ++j) visit(piece.begin + i, j, cells(i, j));
      } else {
        for (Index j = 0; j < cells.cols; ++j)
          for (Index i = 0; i < cells.rows; ++i) visit(i, piece.begin + j, cells(i, j));
      }
    };
    std::visit(visit_block, source.fetch(by_row ? piece : rows, by_row ? cols : piece, scratch));
  });
}

/// Returns the standardised value of x in column j.
inline double standardized(const Standardization& by, Index j, double x) {
  return (x - by.center[j]) * by.multiplier[j] + by.offset[j];
}

struct ColumnShapes {
  /// Whether correlations of the permuted columns are distributed nearly as those of normal ones.
  bool nearly_normal = true;
  double nonzero_cells = 0;
  /// This holds standardised cells, from evenly spread rows and columns if the data is large.
  Matrix<double> sample = {};
};

/// `divisors` says what the analysis divides each column by, and so how much each one counts.
ColumnShapes column_shapes(const PreparedData& data, const Adjustment& divisors);

}  // namespace loadstone
