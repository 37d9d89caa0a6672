#include "data/rounding.hpp"

#include <cmath>
#include <limits>

#include "data/checks.hpp"
#include "data/scan.hpp"

namespace loadstone {

bool is_float32(double x) {
  return std::isnan(x) ||
         (std::abs(x) <= std::numeric_limits<float>::max() && static_cast<float>(x) == x);
}

namespace {

/// Returns those of the ascending `columns` that hold only float32 numbers in these rows.
std::vector<Index> float32_columns(const Source& source, Range rows, std::vector<Index> columns) {
  if (columns.empty() || source.single_precision()) return columns;
  std::vector<bool> has_others(source.cols());
  scan(source, rows, {columns.front(), columns.back() + 1}, [&](auto cells, Range, Range c) {
    for (auto j = std::ranges::lower_bound(columns, c.begin); j != columns.end() && *j < c.end; ++j)
      for (Index i = 0; i < cells.rows && !has_others[*j]; ++i)
        has_others[*j] = !is_float32(cells(i, *j - c.begin));
  });
  std::erase_if(columns, [&](Index j) { return has_others[j]; });
  return columns;
}

}  // namespace

double rounding_near(double mean, bool single_precision) {
  // A sum of m shares has a standard deviation of about 0.2·√m·ε, so this allows for hundreds.
  const double epsilon = single_precision ? std::numeric_limits<float>::epsilon()
                                          : std::numeric_limits<double>::epsilon();
  return 4 * epsilon * std::abs(mean);
}

bool varies_by_rounding(const ColumnSummary& column, bool single_precision) {
  return column.norm > 0 && column.norm < 0.7 &&
         column.norm <= rounding_near(column.mean, single_precision) * std::sqrt(column.weight);
}

Vector remove_rounding(const Source& source, std::vector<ColumnSummary>& columns) {
  const Index n = source.rows(), p = source.cols();
  std::vector<Index> singles =
      indices_where(p, [&](Index j) { return varies_by_rounding(columns[j], true); });
  // The first rows rule out nearly every float64 column, which saves the pass.
  for (Index rows : {std::min<Index>(n, 4), n})
    singles = float32_columns(source, {0, rows}, std::move(singles));

  Vector rounding(p);
  for (Index j = 0; j < p; ++j) {
    ColumnSummary& column = columns[j];
    const bool single = std::ranges::binary_search(singles, j);
    if (!varies_by_rounding(column, single)) continue;
    // The mean may be imputed, which must leave the column one of float32 numbers.
    if (single) column.mean = static_cast<float>(column.mean);
    column.norm = column.mean_remainder = 0;
    rounding[j] = rounding_near(column.mean, single);
  }
  return rounding;
}

}  // namespace loadstone
