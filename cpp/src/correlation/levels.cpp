#include "correlation/levels.hpp"

#include <cmath>
#include <limits>
#include <span>

#include "data/scan.hpp"
#include "loadstone/errors.hpp"

namespace loadstone {
namespace {

/// Up to this many levels, a linear count of the smaller levels is faster than sorting.
constexpr Index few_levels = 24;

int count_below(const Vector& values, double x) {
  int below = 0;
  for (double value : values) below += value < x;
  return below;
}

/// Finds the levels and each row's code. Returns false if there are more than `few_levels`.
bool code_few_levels(std::span<const double> column, Levels& levels) {
  Vector& values = levels.values;
  for (double x : column) {
    const int at = count_below(values, x);
    if (std::isnan(x) || (at < levels.size() && values[at] == x)) continue;
    if (levels.size() == few_levels) return false;
    values.insert(values.begin() + at, x);
  }
  for (std::size_t i = 0; i < column.size(); ++i)
    levels.codes[i] =
        std::isnan(column[i]) ? static_cast<int>(levels.size()) : count_below(values, column[i]);
  return true;
}

void code_by_sorting(std::span<const double> column, Levels& levels) {
  std::vector<std::pair<double, int>> sorted;
  sorted.reserve(column.size());
  for (int i = 0; i < std::ssize(column); ++i)
    if (!std::isnan(column[i])) sorted.emplace_back(column[i], i);
  std::sort(sorted.begin(), sorted.end(), [](auto a, auto b) { return a.first < b.first; });
  levels.values.clear();
  for (const auto& [x, row] : sorted) {
    if (levels.values.empty() || x != levels.values.back()) levels.values.push_back(x);
    levels.codes[row] = static_cast<int>(levels.size() - 1);
  }
  for (std::size_t i = 0; i < column.size(); ++i)
    if (std::isnan(column[i])) levels.codes[i] = static_cast<int>(levels.size());
}

Levels levels_of(std::span<const double> column) {
  Levels levels;
  levels.codes.resize(column.size());
  if (!code_few_levels(column, levels)) code_by_sorting(column, levels);
  levels.counts.resize(levels.size() + 1);
  for (int code : levels.codes) ++levels.counts[code];
  levels.observed = std::ssize(column) - static_cast<Index>(levels.counts.back());
  levels.counts.pop_back();
  return levels;
}

}  // namespace

Matrix<double> raw_columns(const PreparedData& data, bool fill) {
  const Source& source = *data.source;
  Matrix<double> columns(source.rows(), source.cols());
  scan(source, {0, source.rows()}, {0, source.cols()},
       [&](auto cells, Range r, Range c) { copy(cells, columns.view().block(r, c)); });
  for (Index j = 0; fill && j < source.cols(); ++j)
    for (Index i = 0; i < source.rows(); ++i)
      if (std::isnan(columns(i, j))) columns(i, j) = data.standardization.center[j];
  return columns;
}

std::vector<Levels> levels_of_columns(View<const double> columns, int threads) {
  if (columns.rows >= std::numeric_limits<int>::max())
    throw InputError("ranks and ordinal correlations take fewer than 2³¹ rows");
  std::vector<Levels> levels(columns.cols);
  const double cost = 1500.0 * columns.rows;
  // The columns go in short passes, between which the host can interrupt the work.
  const Index width = std::max<Index>(static_cast<Index>(1e11 / cost), thread_limit(threads));
  for_each_piece({0, columns.cols}, width, [&](Range cols) {
    const int workers = workers_for(cost * cols.size(), cols.size(), threads);
    parallel_for(workers, [&](int worker) {
      for (Index j = cols.begin + worker; j < cols.end; j += workers)
        levels[j] = levels_of({&columns(0, j), static_cast<std::size_t>(columns.rows)});
    });
  });
  return levels;
}

}  // namespace loadstone
