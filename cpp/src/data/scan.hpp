// Iteration over raw cells, in blocks that follow their storage order.
#pragma once

#include "loadstone/source.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

/// The cost of reading one cell from main memory, in the units of `workers_for`.
inline double cost_of_cell(const Source& source) { return source.single_precision() ? 24 : 40; }

inline double cost_of_reading(const Source& source) {
  return static_cast<double>(source.rows()) * source.cols() * cost_of_cell(source);
}

/// Calls visit(cells, rows, cols) for blocks that cover the given rows and columns.
template <class Visit>
void scan(const Source& source, Range rows, Range cols, Visit&& visit) {
  constexpr Index block_cells = 16384, longest_run = 2048;
  const bool by_row = source.order() == Order::row_major;
  const Index run = std::clamp<Index>(by_row ? cols.size() : rows.size(), 1, longest_run);
  Buffer scratch;
  const auto read = [&](Range r, Range c) {
    std::visit([&](auto cells) { visit(cells, r, c); }, source.fetch(r, c, scratch));
  };
  for_each_piece(rows, by_row ? block_cells / run : run, [&](Range r) {
    for_each_piece(cols, by_row ? run : std::max<Index>(block_cells / run, 12),
                   [&](Range c) { read(r, c); });
  });
}

}  // namespace loadstone
