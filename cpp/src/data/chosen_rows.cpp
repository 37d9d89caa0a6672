#include "data/chosen_rows.hpp"

#include <cmath>

#include "data/scan.hpp"

namespace loadstone {
namespace {

template <class T>
void mark_incomplete(View<const T> cells, Order order, int* incomplete) {
  if (order == Order::row_major) {
    for (Index i = 0; i < cells.rows; ++i) {
      const T* row = &cells(i, 0);
      int found = 0;
      for (Index j = 0; j < cells.cols; ++j) found |= std::isnan(row[j]);
      incomplete[i] |= found;
    }
    return;
  }
  for (Index j = 0; j < cells.cols; ++j) {
    const T* column = &cells(0, j);
    for (Index i = 0; i < cells.rows; ++i) incomplete[i] |= std::isnan(column[i]);
  }
}

}  // namespace

std::vector<int> incomplete_rows(const Source& all, int threads) {
  std::vector<int> incomplete(all.rows());
  const int workers = workers_for(cost_of_reading(all), all.rows(), threads);
  parallel_for(workers, [&](int worker) {
    scan(all, share(all.rows(), worker, workers), {0, all.cols()}, [&](auto cells, Range r, Range) {
      mark_incomplete(cells, all.order(), &incomplete[r.begin]);
    });
  });
  return incomplete;
}

Runs ChosenRows::locate(Range rows, Range cols) const {
  const Range stretch = stretch_of(rows);
  return stretch.size() <= 2 * rows.size() ? all_.locate(stretch, cols) : Runs{};
}

Cells ChosenRows::fetch(Range rows, Range cols, Buffer& scratch) const {
  if (stretch_of(rows).size() == rows.size()) return all_.fetch(stretch_of(rows), cols, scratch);
  const View<double> out = scratch.aligned_matrix<double>(rows.size(), cols.size(), order());
  const Index* kept = &kept_[rows.begin];
  Buffer inner_scratch;
  for (Index first = 0, end; first < out.rows; first = end) {
    // A stretch of the full table, at most twice as long as the block that was asked for.
    end = std::lower_bound(kept + first, kept + out.rows, kept[first] + 2 * out.rows) - kept;
    const Range stretch = stretch_of({rows.begin + first, rows.begin + end});
    std::visit(
        [&](auto cells) {
          if (order() == Order::row_major) {
            for (Index i = first; i < end; ++i)
              std::copy_n(&cells(kept[i] - stretch.begin, 0), out.cols, &out(i, 0));
          } else {
            for (Index j = 0; j < out.cols; ++j)
              for (Index i = first; i < end; ++i) out(i, j) = cells(kept[i] - stretch.begin, j);
          }
        },
        all_.fetch(stretch, cols, inner_scratch));
  }
  return View<const double>(out);
}

}  // namespace loadstone
