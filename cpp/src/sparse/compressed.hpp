// A canonical sparse matrix as lines (its rows or its columns), read a batch at a time.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "kernels/kernels.hpp"
#include "loadstone/sparse.hpp"

namespace loadstone {

using kernels::Lines;

inline Index integer_at(const CellArray& array, Index i) {
  if (array.type == CellType::int32) return static_cast<const std::int32_t*>(array.data)[i];
  return static_cast<const std::int64_t*>(array.data)[i];
}

/// Lines that own their memory, which is reused from one batch to the next.
struct LineStore {
  std::vector<Index> starts{0};
  std::vector<std::int32_t> indices;
  Vector values;

  Lines lines() const {
    return {std::ssize(starts) - 1, starts.data(), indices.data(), values.data()};
  }

  /// Makes the lines' values writable, by moving them here unless they are.
  double* own_values(Lines& lines);

  /// Holds the transpose of lines of this length.
  void transpose(const Lines& lines, Index length);
};

class Compressed {
 public:
  Compressed(const SparseView& view, std::optional<double> missing_value)
      : view_(view), code_(missing_value.value_or(std::nan(""))) {}

  const SparseView& view() const { return view_; }
  bool by_row() const { return view_.order == Order::row_major; }
  Index lines() const { return by_row() ? view_.rows : view_.cols; }
  Index length() const { return by_row() ? view_.cols : view_.rows; }
  Index start(Index line) const { return integer_at(view_.starts, line); }
  Index entries() const { return start(lines()); }

  /// The entries as int32 and doubles, with NaN for a missing one: where they lie, if they can be.
  Lines read(Range lines, LineStore& store) const;

  /// A copy of the lines' entries within `window`, with indices that count from its beginning.
  Lines read(Range lines, Range window, LineStore& store) const;

  /// Part `part` of `parts` ranges of lines that hold about equally many entries.
  Range share(int part, int parts) const;

  /// Calls visit(piece) for consecutive pieces of `range` that fit in a core's first caches.
  template <class Visit>
  void for_each_batch(Range range, Visit&& visit) const {
    for (Index begin = range.begin, end; begin < range.end; begin = end) {
      const Index limit = start(begin) + 2048, last = std::min(range.end, begin + 256);
      for (end = begin + 1; end < last && start(end + 1) <= limit;) ++end;
      visit(Range{begin, end});
    }
  }

 private:
  SparseView view_;
  double code_;
};

}  // namespace loadstone
