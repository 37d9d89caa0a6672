// A canonical CSR or CSC matrix, read in batches of lines: the rows of CSR, or the columns of CSC.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/kernels.hpp"
#include "loadstone/sparse.hpp"

namespace loadstone {

/// Lines that have been read follow one another, so each ends where the next starts.
using Lines = kernels::LinesOf<double, std::int32_t>;

/// Calls visit(pointer) with the integers in their own type.
template <class Visit>
auto with_integers(const CellArray& array, Visit&& visit) {
  if (array.type == CellType::int32) return visit(static_cast<const std::int32_t*>(array.data));
  return visit(static_cast<const std::int64_t*>(array.data));
}

inline Index integer_at(const CellArray& array, Index i) {
  if (array.type == CellType::int32) return static_cast<const std::int32_t*>(array.data)[i];
  return static_cast<const std::int64_t*>(array.data)[i];
}

/// Throws InputError unless the types, the shape and the starts of the lines can be used.
void check_structure(const SparseView& view);
[[noreturn]] void refuse_indices();

/// Calls visit(entry) for each one in `range`, and prefetches two arrays of `size` entries.
template <class First, class Second, class Visit>
void visit_prefetching(Range range, Index size, const First* first, const Second* second,
                       Visit&& visit) {
  constexpr Index step = 16, distance = 1024;
  Index entry = range.begin;
  for (; entry + step <= range.end; entry += step) {
    const Index ahead = std::min(entry + distance, size);
    __builtin_prefetch(first + ahead), __builtin_prefetch(second + ahead);
    for (Index i = 0; i < step; ++i) visit(entry + i);
  }
  for (; entry < range.end; ++entry) visit(entry);
}

/// Lines that own their memory, which is reused from one batch to the next.
struct LineStore {
  std::vector<Index> starts{0};
  std::vector<std::int32_t> indices;
  Vector values;

  Lines lines() const {
    return {std::ssize(starts) - 1, starts.data(), starts.data() + 1, indices.data(),
            values.data()};
  }

  /// Makes the lines' values writable, by copying them into this store unless they are there.
  double* writable_values(Lines& lines);

  /// Stores the transpose of `lines`, whose indices are below `length`.
  void transpose(const Lines& lines, Index length);
};

/// Calls visit(line, entry) for each entry, in order.
template <class Visit>
void for_each_entry(const Lines& lines, Visit&& visit) {
  constexpr Index step = 256, short_line = 8;
  for (Index first = 0; first < lines.count; first += step) {
    const Index last = std::min(first + step, lines.count);
    const Index begin = lines.starts[first], end = lines.starts[last];
    if (end - begin > short_line * (last - first)) {
      for (Index line = first; line < last; ++line)
        for (Index entry = lines.starts[line]; entry < lines.starts[line + 1]; ++entry)
          visit(line, entry);
      continue;
    }
    // The branch at the end of each short line would be mispredicted, so this loop has none.
    std::uint8_t line_from[short_line * step + 1];
    std::fill_n(line_from, end - begin, 0);
    for (Index line = first; line < last; ++line)
      line_from[lines.starts[line] - begin] = static_cast<std::uint8_t>(line - first);
    std::uint8_t line = 0;
    for (Index entry = begin; entry < end; ++entry)
      visit(first + (line = std::max(line, line_from[entry - begin])), entry);
  }
}

class Compressed {
 public:
  Compressed(const SparseView& view, MissingCodes codes) : view_(view), codes_(std::move(codes)) {}

  const SparseView& view() const { return view_; }
  bool by_row() const { return view_.order == Order::row_major; }
  Index lines() const { return by_row() ? view_.rows : view_.cols; }
  Index length() const { return by_row() ? view_.cols : view_.rows; }
  Index start(Index line) const { return integer_at(view_.starts, line); }
  Index entries() const { return start(lines()); }

  /// Whether the values are float32 numbers that need no decoding.
  bool holds_floats() const { return view_.values.type == CellType::float32 && codes_.empty(); }

  /// Returns the entries as int32 and double, with NaN if missing, and without a copy if possible.
  Lines read(Range lines, LineStore& store) const;

  /// Copies the lines' entries within `window`, with indices that count from its beginning.
  /// `cursors` starts empty, and saves a search when windows follow one another.
  Lines read(Range lines, Range window, LineStore& store, std::vector<Index>& cursors) const;

  /// Splits the lines into `parts` ranges with about equally many entries, and returns one.
  Range share(int part, int parts) const;

  /// Calls visit(piece) for consecutive pieces of `range` that fit in the L1 or L2 cache.
  template <class Visit>
  void for_each_batch(Range range, Visit&& visit) const {
    for (Index begin = range.begin, end; begin < range.end; begin = end) {
      const Index limit = start(begin) + 2048, last = std::min(range.end, begin + 256);
      for (end = start(last) <= limit ? last : begin + 1; end < last && start(end + 1) <= limit;)
        ++end;
      visit(Range{begin, end});
    }
  }

 private:
  SparseView view_;
  MissingCodes codes_;
};

}  // namespace loadstone
