// The running totals behind a summary of columns.
#pragma once

#include <functional>

#include "data/column_summary.hpp"

namespace loadstone {

/// A row for each column of the data, with these fields, which kernels::Tally explains.
struct Tallies : View<double> {
  enum Field { shift, multiplier, count, mass, sum, squares, low, high, fields };

  /// Adds `cells` cells of column j that all hold x, and have this weight between them.
  void add(Index j, double x, double cells, double weight) const {
    const Tallies& of = *this;
    const double d = (x - of(j, shift)) * of(j, multiplier);
    of(j, count) += cells;
    of(j, mass) += weight;
    of(j, sum) += weight * d;
    of(j, squares) += weight * d * d;
    of(j, low) = std::min(of(j, low), x);
    of(j, high) = std::max(of(j, high), x);
  }

  /// Has each worker add its share of the cells, to tallies of its own, and merges those.
  void add_in_parts(int workers, const std::function<void(int, Tallies)>& add_share) const;
};

/// Summarises some columns. add_cells(tallies) adds all their cells, and may be called again with
/// better shifts and multipliers. `order` is that of the tallies.
void summarize_by(const Source& source, Range cols, Order order,
                  const std::function<void(Tallies)>& add_cells, ColumnSummary* summaries);

}  // namespace loadstone
