// Products of sparse rows or columns with a thin row-major matrix, whose rows are whole vectors.
// Each stored entry then costs one load, or one load and store, for every vector of columns.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

/// Calls visit(lanes, vectors, first column) for runs of columns that fit in registers.
template <class T, class Visit>
LOADSTONE_INLINE void for_column_runs(Index width, Visit&& visit) {
  constexpr std::integral_constant<int, max_lanes<T>> full_lanes;
  constexpr int unit = full_lanes < 8 ? 8 : full_lanes;
  constexpr int per_unit = unit / full_lanes, max_units = min_of(8 / per_unit, 64 / unit);
  if (width < unit) {
    return with_lanes<min_of(unit / 2, full_lanes)>(width, [&](auto lanes) {
      for (Index first = 0; first < width; first += lanes)
        visit(lanes, std::integral_constant<int, 1>{}, first);
    });
  }
  for (Index first = 0; first < width; first += unit * max_units) {
    with_constant<max_units>(min_of((width - first) / unit, max_units), [&](auto units) {
      visit(full_lanes, std::integral_constant<int, decltype(units)::value * per_unit>{}, first);
    });
  }
}

/// The products of one line at a time with a run of columns, whose sums stay in registers.
template <class T, class Integer, int Lanes, int Vectors>
struct LineProducts {
  using Row = Vec<T, Lanes>[Vectors];
  static constexpr int unrolled = Vectors <= 2 ? 8 : 2;

  LinesOf<T, Integer> lines;
  Index width;

  /// The window's first index is subtracted from the address, once, and not from every index.
  template <class Cell>
  LOADSTONE_INLINE Cell* row_of(Cell* matrix, Index entry) const {
    const Index row_bytes = width * sizeof(T);
    const auto origin = reinterpret_cast<std::intptr_t>(matrix) - lines.first_index * row_bytes;
    return reinterpret_cast<Cell*>(origin + lines.indices[entry] * row_bytes);
  }

  /// Calls visit(entry, its place in the unrolled loop) for the line's entries in [begin, end).
  template <class Visit>
  LOADSTONE_INLINE void for_entries(Index line, Index begin, Index end, bool prefetches,
                                    Visit&& visit) const {
    // The processor's own prefetching falls behind, and cannot foresee where the next line begins.
    constexpr Index distance = 512;
    const Index line_end = lines.ends[line];
    const bool has_gap = line + 2 < lines.count && lines.starts[line + 1] != line_end;
    if (prefetches && has_gap && begin == lines.starts[line]) {
      const Index first = lines.starts[line + 2];
      for (Index i = first; i < min_of(first + distance, lines.ends[line + 2] + 15); i += 16)
        prefetch(lines.indices, i), prefetch(lines.values, i);
    }
    const Index last_prefetching = !prefetches ? 0 : has_gap ? line_end - distance : line_end;
    Index entry = begin;
    for (; entry + unrolled <= end; entry += unrolled) {
      if (entry < last_prefetching)
        prefetch(lines.indices, entry + distance), prefetch(lines.values, entry + distance);
      LOADSTONE_UNROLL
      for (int place = 0; place < unrolled; ++place) visit(entry + place, place);
    }
    for (; entry < end; ++entry) visit(entry, 0);
  }

  template <class Cell>
  LOADSTONE_INLINE static void prefetch(const Cell* array, Index i) {
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(array) + i * sizeof(Cell)));
  }

  LOADSTONE_INLINE void add_entry(Index entry, const T* x, Row& sums) const {
    const T* row = row_of(x, entry);
    LOADSTONE_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[v] += lines.values[entry] * load<Lanes>(row + v * Lanes);
  }

  /// A line of a few entries, among others that follow one another, needs only the plainest loop.
  LOADSTONE_INLINE bool is_short(Index line) const {
    return lines.ends[line] - lines.starts[line] < 8 && lines.ends == lines.starts + 1;
  }

  /// total += line·x.
  LOADSTONE_INLINE void gather(Index line, const T* x, Row& total) const {
    if (is_short(line)) {
      for (Index entry = lines.starts[line], end = lines.ends[line]; entry < end; ++entry)
        add_entry(entry, x, total);
      return;
    }
    // Independent chains of sums hide the latency of an addition, and short ones limit rounding.
    constexpr int chains = Vectors < 4 ? 4 / Vectors : 1;
    constexpr Index step = 512 * chains;
    for (Index begin = lines.starts[line], end = lines.ends[line]; begin < end; begin += step) {
      Row sums[chains] = {};
      for_entries(line, begin, min_of(begin + step, end), true,
                  [&](Index entry, int place) __attribute__((always_inline)) {
                    add_entry(entry, x, sums[place % chains]);
                  });
      LOADSTONE_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        LOADSTONE_UNROLL
        for (int chain = 1; chain < chains; ++chain) sums[0][v] += sums[chain][v];
        total[v] += sums[0][v];
      }
    }
  }

  /// sums += lineᵀ·factors.
  LOADSTONE_INLINE void scatter(Index line, const Row& factors, T* sums, bool prefetches) const {
    const auto add = [&](Index entry, int) __attribute__((always_inline)) {
      T* row = row_of(sums, entry);
      const T value = lines.values[entry];
      LOADSTONE_UNROLL
      for (int v = 0; v < Vectors; ++v)
        store(load<Lanes>(row + v * Lanes) + value * factors[v], row + v * Lanes);
    };
    const Index begin = lines.starts[line], end = lines.ends[line];
    if (!is_short(line)) return for_entries(line, begin, end, prefetches, add);
    for (Index entry = begin; entry < end; ++entry) add(entry, 0);
  }

  LOADSTONE_INLINE static void load_row(const T* from, Row& row) {
    LOADSTONE_UNROLL
    for (int v = 0; v < Vectors; ++v) row[v] = load<Lanes>(from + v * Lanes);
  }

  LOADSTONE_INLINE static void store_row(const Row& row, T* to) {
    LOADSTONE_UNROLL
    for (int v = 0; v < Vectors; ++v) store(row[v], to + v * Lanes);
  }
};

template <class Products, class T>
void gather_run(Products products, const T* x, T* out) {
  for (Index line = 0; line < products.lines.count; ++line) {
    typename Products::Row total;
    products.load_row(out + line * products.width, total);
    products.gather(line, x, total);
    products.store_row(total, out + line * products.width);
  }
}

template <class Products, class T>
void scatter_run(Products products, const T* y, T* sums) {
  for (Index line = 0; line < products.lines.count; ++line) {
    typename Products::Row factors;
    products.load_row(y + line * products.width, factors);
    products.scatter(line, factors, sums, true);
  }
}

template <class Products, class T>
void both_run(Products products, const T* x, Middle<T> middle, T* sums) {
  typename Products::Row base_dot_x, base_dot_y;
  products.load_row(middle.base_dot_x, base_dot_x);
  products.load_row(middle.base_dot_y, base_dot_y);
  for (Index line = 0; line < products.lines.count; ++line) {
    typename Products::Row y = {};
    products.gather(line, x, y);
    const T scale = middle.scales ? middle.scales[line] : 1;
    const T base = middle.bases ? middle.bases[line] : 1;
    LOADSTONE_UNROLL
    for (unsigned v = 0; v < sizeof y / sizeof y[0]; ++v) {
      const auto coordinates = scale * y[v] + base * base_dot_x[v];
      base_dot_y[v] += base * coordinates;
      y[v] = scale * coordinates;
    }
    products.scatter(line, y, sums, false);
  }
  products.store_row(base_dot_y, middle.base_dot_y);
}

/// Calls visit(products, first column) for each run of columns.
template <class T, class Integer, class Visit>
LOADSTONE_INLINE void for_runs(const LinesOf<T, Integer>& lines, Index width, Visit&& visit) {
  for_column_runs<T>(width, [&](auto lanes, auto vectors, Index first) {
    visit(LineProducts<T, Integer, decltype(lanes)::value, decltype(vectors)::value>{lines, width},
          first);
  });
}

template <class T, class Integer>
void gather(const LinesOf<T, Integer>& lines, const T* x, Index width, T* out) {
  for_runs(lines, width, [&](auto run, Index first) { gather_run(run, x + first, out + first); });
}

template <class T, class Integer>
void scatter(const LinesOf<T, Integer>& lines, const T* y, Index width, T* sums) {
  for_runs(lines, width, [&](auto run, Index first) { scatter_run(run, y + first, sums + first); });
}

template <class T, class Integer>
void gather_and_scatter(const LinesOf<T, Integer>& lines, const T* x, const Middle<T>& middle,
                        Index width, T* sums) {
  for_runs(lines, width, [&](auto run, Index first) {
    const Middle<T> part{middle.scales, middle.bases, middle.base_dot_x + first,
                         middle.base_dot_y + first};
    both_run(run, x + first, part, sums + first);
  });
}

template <class T, class Integer>
constexpr SparseProducts<T, Integer> sparse_table{gather<T, Integer>, scatter<T, Integer>,
                                                  gather_and_scatter<T, Integer>};

}  // namespace
}  // namespace loadstone::kernels
