#include "data/column_summary.hpp"

#include <cmath>
#include <limits>

#include "data/checks.hpp"
#include "data/scan.hpp"
#include "data/storage_passes.hpp"
#include "data/tallies.hpp"
#include "kernels/kernels.hpp"
#include "loadstone/errors.hpp"

namespace loadstone {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

using enum Tallies::Field;

void reset_totals(View<double> tally) {
  set_zero(tally.col_block({count, low}));
  for (Index j = 0; j < tally.rows; ++j) tally(j, low) = infinity, tally(j, high) = -infinity;
}

void add_cells(const Source& source, const Vector& weights, Range rows, Range cols,
               View<double> tally) {
  scan(source, rows, cols, [&](auto cells, Range r, Range c) {
    const auto at = [&](Tallies::Field field) { return &tally(c.begin - cols.begin, field); };
    kernels::cells(cells).tally(
        cells, source.order(),
        {at(shift), at(multiplier), weights.empty() ? nullptr : &weights[r.begin], at(count),
         at(weight_sum), at(sum), at(squares), at(low), at(high)});
  });
  if (weights.empty()) std::copy_n(&tally(0, count), tally.rows, &tally(0, weight_sum));
}

void merge(View<const double> part, View<double> tally) {
  add(part.col_block({count, low}), tally.col_block({count, low}));
  for (Index j = 0; j < tally.rows; ++j) {
    tally(j, low) = std::min(tally(j, low), part(j, low));
    tally(j, high) = std::max(tally(j, high), part(j, high));
  }
}

/// Sets a better shift and multiplier if column j's sums have lost digits, and says whether it did.
bool improve_scaling(View<double> tally, Index j) {
  const double range = tally(j, high) - tally(j, low);
  if (!(range > 0) || std::isinf(range)) return false;
  const double scaled_range = range * tally(j, multiplier);
  if (scaled_range > 1e140 || scaled_range < 1e-140 || !std::isfinite(tally(j, squares))) {
    // Squares may overflow or vanish. A power of two prevents that, and adds no rounding.
    tally(j, multiplier) = std::ldexp(1.0, std::min(-std::ilogb(range), 1000));
    tally(j, shift) = tally(j, low) + range / 2;
    return true;
  }
  // The shift moves to the mean if Σd² − (Σd)²/n would cancel more than three digits.
  const double mean = tally(j, sum) / tally(j, weight_sum);
  if (mean * tally(j, sum) <= 0.999 * tally(j, squares)) return false;
  tally(j, shift) += mean / tally(j, multiplier);
  return true;
}

ColumnSummary summary_of(View<const double> tally, Index j) {
  ColumnSummary column{.observed = static_cast<Index>(tally(j, count)),
                       .weight = tally(j, weight_sum)};
  if (column.observed == 0) return column;
  if (std::isinf(tally(j, low)) || std::isinf(tally(j, high))) {
    column.mean = infinity;
    return column;
  }
  if (tally(j, low) == tally(j, high)) {
    column.mean = tally(j, low);
    return column;
  }
  const double mean = tally(j, sum) / tally(j, weight_sum), unit = 1 / tally(j, multiplier);
  column.mean = tally(j, shift) + mean * unit;
  if (std::isinf(column.mean)) column.mean = std::nan("");  // Finite values have overflowed.
  column.mean_remainder = (tally(j, shift) - column.mean) + mean * unit;
  column.norm = std::sqrt(tally(j, squares) - mean * tally(j, sum)) * unit;
  return column;
}

}  // namespace

void Tallies::add_in_parts(int workers, const std::function<void(int, Tallies)>& add_share) const {
  if (workers == 1) return add_share(0, *this);
  std::vector<Matrix<double>> parts(workers);
  parallel_for(workers, [&](int worker) {
    copy(View<double>(*this), parts[worker].reshape(rows, fields, order()));
    add_share(worker, {parts[worker].view()});
  });
  for (const Matrix<double>& part : parts) merge(part.view(), *this);
}

void summarize_with(const Source& source, Range cols, Order order,
                    const std::function<void(Tallies)>& add_cells, ColumnSummary* summaries) {
  auto storage = Matrix<double>::aligned(cols.size(), fields, order);
  const View<double> tally = storage.view();
  // Each column is shifted by a finite value from its first two rows, or else by 0.
  for (Index j = 0; j < tally.rows; ++j) tally(j, shift) = 0, tally(j, multiplier) = 1;
  scan(source, {0, std::min<Index>(source.rows(), 2)}, cols, [&](auto cells, Range, Range c) {
    for (Index i = 0; i < cells.rows; ++i)
      for (Index j = 0; j < cells.cols; ++j)
        if (std::isfinite(cells(i, j))) tally(c.begin - cols.begin + j, shift) = cells(i, j);
  });

  // One more pass may be needed to correct the multiplier, and one for the shift.
  constexpr int max_passes = 3;
  for (int pass = 1, again = true; again; ++pass) {
    reset_totals(tally);
    add_cells({tally});
    again = false;
    for (Index j = 0; j < tally.rows && pass < max_passes; ++j) again |= improve_scaling(tally, j);
  }
  for (Index j = 0; j < tally.rows; ++j) summaries[j] = summary_of(tally, j);
}

std::vector<ColumnSummary> summarize_columns(const Source& source, int threads,
                                             const Vector& weights) {
  if (const StoragePasses* passes = source.storage_passes())
    return passes->summarize(weights, threads);
  const Index n = source.rows(), p = source.cols();
  const int workers = workers_for(cost_of_reading(source) + 1000.0 * p, std::max(n, p), threads);
  const int column_workers = p > n ? workers : 1, row_workers = p > n ? 1 : workers;
  std::vector<ColumnSummary> columns(p);
  parallel_for(column_workers, [&](int worker) {
    for_each_piece(share(p, worker, column_workers), p > n ? 2048 : p, [&](Range band) {
      const auto add_share = [&](int part, Tallies partial) {
        add_cells(source, weights, share(n, part, row_workers), band, partial);
      };
      summarize_with(
          source, band, Order::column_major,
          [&](Tallies totals) { totals.add_in_parts(row_workers, std::ref(add_share)); },
          &columns[band.begin]);
    });
  });
  return columns;
}

void check_cell_values(const std::vector<ColumnSummary>& columns, Index rows, Missing rule) {
  const Index p = std::ssize(columns);
  refuse_columns(p, "the data has infinite values",
                 [&](Index j) { return columns[j].mean == infinity; });
  const auto incomplete = [&](Index j) { return columns[j].observed < rows; };
  if (rule == Missing::error)
    refuse_columns(p, "the data has missing cells", incomplete, InputError::Cause::missing_cells);
}

}  // namespace loadstone
