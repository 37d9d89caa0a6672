#include "data/far_codes.hpp"

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "data/column_tail.hpp"
#include "data/scan.hpp"
#include "data/tallies.hpp"
#include "kernels/kernels.hpp"

namespace loadstone {
namespace {

using Bands = std::vector<Range>;
using enum Tallies::Field;

/// The chance of a false alarm for a table whose columns have Pareto tails.
constexpr double alpha = 0.005;

/// Returns bands that are spread evenly over [0, size), and hold about `wanted` positions.
Bands spread_bands(Index size, Index wanted, Index parts) {
  if (wanted >= size) return {{0, size}};
  Bands bands;
  const Index length = std::max<Index>(wanted / parts, 1);
  for (Index part = 0; part < parts; ++part) {
    const Index begin = (size - length) * part / std::max<Index>(parts - 1, 1);
    bands.push_back({begin, begin + length});
  }
  return bands;
}

/// Returns the columns' lowest and highest values in these rows, in the fields of `Tallies`.
Matrix<double> extremes_of(const Source& source, const Bands& rows, Range cols, int threads) {
  auto storage = Matrix<double>::aligned(cols.size(), fields);
  const Tallies totals{storage.view()};
  set_zero(storage.view());
  for (Index j = 0; j < cols.size(); ++j) totals(j, low) = INFINITY, totals(j, high) = -INFINITY;
  const double work = cost_of_cell(source) * rows[0].size() * cols.size();
  const int workers = source.storage_passes() ? 1 : workers_for(work, rows[0].size(), threads);
  totals.add_in_parts(workers, [&](int worker, Tallies tally) {
    for (Range band : rows) {
      const Range part = share(band.size(), worker, workers);
      scan(source, {band.begin + part.begin, band.begin + part.end}, cols,
           [&](auto cells, Range, Range c) {
             const auto at = [&](Tallies::Field f) { return &tally(c.begin - cols.begin, f); };
             kernels::cells(cells).tally(cells, source.order(),
                                         {at(shift), at(multiplier), nullptr, at(count),
                                          at(weight_sum), at(sum), at(squares), at(low), at(high)});
           });
    }
  });
  return storage;
}

/// Reads the rows into the tails, which ascend by column. The pieces grow, and a tail is dropped
/// as soon as its gap has closed, so a scale of 0 to 9 costs only its first rows.
void fill_tails(const Source& source, const Bands& rows, std::vector<ColumnTail>& tails) {
  Index length = 32;
  for (Range band : rows)
    for (Index top = band.begin; top < band.end && !tails.empty();) {
      const Range piece{top, std::min(top + length, band.end)};
      for (auto first = tails.begin(), last = first; first != tails.end(); first = last) {
        for (++last; last != tails.end() && last->column - last[-1].column <= 16;) ++last;
        scan(source, piece, {first->column, last[-1].column + 1}, [&](auto cells, Range, Range c) {
          auto tail = std::ranges::lower_bound(first, last, c.begin, {}, &ColumnTail::column);
          for (; tail != last && tail->column < c.end; ++tail)
            for (Index i = 0; i < cells.rows; ++i)
              if (const double x = cells(i, tail->column - c.begin); std::isfinite(x)) tail->add(x);
        });
      }
      std::erase_if(tails, [](const ColumnTail& tail) { return tail.is_closed(); });
      top = piece.end, length = std::min<Index>(2 * length, 1 << 16);
    }
}

/// Counts the columns that end at each value, without their separated codes. The first entry has
/// the negatives of the lower ends, and the second the upper ends.
using Edges = std::array<std::map<double, Index>, 2>;

/// Returns the codes that some column, or the scale that several share, shows to be no data.
std::set<double> established_codes(const std::vector<ColumnTail>& tails, const Edges& edges,
                                   Index columns) {
  std::set<double> established;
  Index below_zero = 0;
  for (const ColumnTail& tail : tails) {
    const auto codes = tail.separated();
    if (codes.empty()) continue;
    // Columns that end at the same value, with none that ends nearer the code, share a scale.
    const auto& ends = edges[tail.sign > 0];
    const auto same = ends.find(tail.edge()), next = std::next(same);
    const bool is_shared = next == ends.end() || next->first > std::max(codes.back().value, 9.0);
    if (tail.adjoins_zero() && is_shared && tail.opposite >= 8) below_zero += codes[0].count;
    // A code such as 8 or −2 counts only beside one that is also used on its own.
    const bool stands_alone = codes[0].value >= 9 || codes.back().value == 1;
    if (stands_alone && tail.probability(is_shared ? same->second : 1) * columns < alpha)
      for (const auto& code : codes) established.insert(tail.sign * code.value);
  }
  // Values that vary widely would not reach −1 this often and never −2.
  if (below_zero >= 20) established.insert(-1);
  return established;
}

FarCodes find_in(const Source& source, const Bands& rows, const Bands& cols, int threads) {
  std::vector<ColumnTail> tails;
  std::vector<std::array<double, 2>> ends;  // −lowest and highest
  std::vector<Index> positions;
  for (Range band : cols) {
    const Matrix<double> extremes = extremes_of(source, rows, band, threads);
    for (Index j = 0; j < band.size(); ++j) {
      const double lowest = extremes(j, low), highest = extremes(j, high);
      if (!(lowest < highest)) continue;
      ends.push_back({-lowest, highest}), positions.push_back(band.begin + j);
      if (lowest < 0 && customary_code(lowest))
        tails.emplace_back(band.begin + j, -1, lowest, highest);
      if (highest > 7 && customary_code(highest))
        tails.emplace_back(band.begin + j, 1, highest, lowest);
    }
  }
  fill_tails(source, rows, tails);
  if (tails.empty()) return {};

  for (ColumnTail& tail : tails) {
    tail.settle();
    const Index at = std::ranges::lower_bound(positions, tail.column) - positions.begin();
    ends[at][tail.sign > 0] = tail.edge();
  }
  Edges edges;
  for (const auto& end : ends) ++edges[0][end[0]], ++edges[1][end[1]];
  const std::set<double> established = established_codes(tails, edges, std::ssize(ends));

  FarCodes found;
  for (const ColumnTail& tail : tails) {
    // An established code needs less evidence in another column, and takes those beyond it along.
    auto codes = tail.separated();
    const auto is_known = [&](auto code) { return established.contains(tail.sign * code.value); };
    if (std::ranges::none_of(codes, is_known)) continue;
    if (tail.edge() > 7 && tail.probability(1) == 1) continue;
    for (const auto& code : codes) {
      found.columns.push_back(tail.column);
      found.codes.push_back(customary_code(tail.sign * code.value));
      found.counts.push_back(code.count);
    }
  }
  return found;
}

}  // namespace

FarCodes find_far_codes(const Source& source, bool read_all, int threads) {
  const Index n = source.rows(), p = source.cols();
  const bool is_dense = !source.storage_passes();
  constexpr Index least_sample = 1 << 17;
  if (!read_all && n * p > least_sample) {
    const Index cells = std::max(least_sample / 2, is_dense ? n * p / 64 : 0);
    const Index rows = std::min(n, std::max<Index>(512, cells / p));
    FarCodes found = find_in(source, spread_bands(n, rows, 4),
                             spread_bands(p, std::max<Index>(cells / rows, 4), 2), 1);
    found.complete = false;
    if (found.columns.empty() || !is_dense) return found;
  }
  return find_in(source, {{0, n}}, {{0, p}}, threads);
}

}  // namespace loadstone
