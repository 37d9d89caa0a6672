#pragma once

#include <functional>

#include "data/column_summary.hpp"

namespace loadstone {

/// Running totals, with a row for each variable and a column for each field of `kernels::Tally`.
struct Tallies : View<double> {
  enum Field { shift, multiplier, count, weight_sum, sum, squares, low, high, fields };

  /// Adds `cells` observations of variable j that all equal x, and whose weights sum to `weight`.
  void add(Index j, double x, double cells, double weight) const {
    const Tallies& tally = *this;
    const double d = (x - tally(j, shift)) * tally(j, multiplier);
    tally(j, count) += cells;
    tally(j, weight_sum) += weight;
    tally(j, sum) += weight * d;
    tally(j, squares) += weight * d * d;
    tally(j, low) = std::min(tally(j, low), x);
    tally(j, high) = std::max(tally(j, high), x);
  }

  /// Calls add_share(worker, tallies) in parallel on separate tallies, and merges them into these.
  void add_in_parts(int workers, const std::function<void(int, Tallies)>& add_share) const;
};

/// Summarises the columns `cols`. add_cells(tallies) adds all their cells, and may be called again
/// with better shifts and multipliers. `order` is the tallies' storage order.
void summarize_with(const Source& source, Range cols, Order order,
                    const std::function<void(Tallies)>& add_cells, ColumnSummary* summaries);

}  // namespace loadstone
