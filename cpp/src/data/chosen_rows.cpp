#include "data/chosen_rows.hpp"

namespace loadstone {

Runs ChosenRows::locate(Range rows, Range cols) const {
  const Range span = span_of(rows);
  return span.size() <= 2 * rows.size() ? all_.locate(span, cols) : Runs{};
}

Cells ChosenRows::fetch(Range rows, Range cols, Buffer& scratch) const {
  if (span_of(rows).size() == rows.size()) return all_.fetch(span_of(rows), cols, scratch);
  const View<double> out = scratch.aligned_matrix<double>(rows.size(), cols.size(), order());
  const Index* kept = &kept_[rows.begin];
  Buffer inner_scratch;
  for (Index first = 0, end; first < out.rows; first = end) {
    // Each fetch from the full table is at most twice as long as the requested block.
    end = std::lower_bound(kept + first, kept + out.rows, kept[first] + 2 * out.rows) - kept;
    const Range span = span_of({rows.begin + first, rows.begin + end});
    std::visit(
        [&](auto cells) {
          if (order() == Order::row_major) {
            for (Index i = first; i < end; ++i)
              std::copy_n(&cells(kept[i] - span.begin, 0), out.cols, &out(i, 0));
          } else {
            for (Index j = 0; j < out.cols; ++j)
              for (Index i = first; i < end; ++i) out(i, j) = cells(kept[i] - span.begin, j);
          }
        },
        all_.fetch(span, cols, inner_scratch));
  }
  return View<const double>(out);
}

}  // namespace loadstone
