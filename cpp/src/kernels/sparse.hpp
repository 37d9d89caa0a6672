// Products of sparse rows or columns with a thin row-major matrix, whose rows are whole cache
// lines. Each stored entry then costs one load, or one load and store, for every eight columns.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

/// Calls visit(lanes, vectors, first column) for runs of columns that fit in registers.
template <class Visit>
LOADSTONE_INLINE void for_column_runs(Index width, Visit&& visit) {
  constexpr std::integral_constant<int, max_lanes<double>> full_lanes;
  constexpr int per_line = 8 / full_lanes, max_lines = 8 / per_line;
  if (width < 8) {
    return with_lanes<min_of(4, full_lanes)>(width, [&](auto lanes) {
      for (Index first = 0; first < width; first += lanes)
        visit(lanes, std::integral_constant<int, 1>{}, first);
    });
  }
  for (Index first = 0; first < width; first += 8 * max_lines) {
    with_constant<max_lines>(min_of((width - first) / 8, max_lines), [&](auto lines) {
      visit(full_lanes, std::integral_constant<int, decltype(lines)::value * per_line>{}, first);
    });
  }
}

template <int Lanes, int Vectors>
void gather_run(Lines lines, const double* x, Index width, double* out) {
  // Independent chains of sums hide the latency of an addition.
  constexpr int chains = Vectors < 4 ? 4 / Vectors : 1;
  for (Index line = 0; line < lines.count; ++line) {
    Vec<double, Lanes> sums[chains][Vectors] = {};
    const auto add = [&](Index entry, int chain) __attribute__((always_inline)) {
      const double* row = x + lines.indices[entry] * width;
      LOADSTONE_UNROLL
      for (int v = 0; v < Vectors; ++v)
        sums[chain][v] += lines.values[entry] * load<Lanes>(row + v * Lanes);
    };
    Index entry = lines.starts[line];
    const Index end = lines.starts[line + 1];
    for (; entry + chains <= end; entry += chains) {
      LOADSTONE_UNROLL
      for (int chain = 0; chain < chains; ++chain) add(entry + chain, chain);
    }
    for (; entry < end; ++entry) add(entry, 0);
    LOADSTONE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      LOADSTONE_UNROLL
      for (int chain = 1; chain < chains; ++chain) sums[0][v] += sums[chain][v];
      double* to = out + line * width + v * Lanes;
      store(load<Lanes>(to) + sums[0][v], to);
    }
  }
}

template <int Lanes, int Vectors>
void scatter_run(Lines lines, const double* y, Index width, double* sums) {
  for (Index line = 0; line < lines.count; ++line) {
    Vec<double, Lanes> factors[Vectors];
    LOADSTONE_UNROLL
    for (int v = 0; v < Vectors; ++v) factors[v] = load<Lanes>(y + line * width + v * Lanes);
    for (Index entry = lines.starts[line], end = lines.starts[line + 1]; entry < end; ++entry) {
      double* row = sums + lines.indices[entry] * width;
      const double value = lines.values[entry];
      LOADSTONE_UNROLL
      for (int v = 0; v < Vectors; ++v)
        store(load<Lanes>(row + v * Lanes) + value * factors[v], row + v * Lanes);
    }
  }
}

void gather(const Lines& lines, const double* x, Index width, double* out) {
  for_column_runs(width, [&](auto lanes, auto vectors, Index first) {
    gather_run<decltype(lanes)::value, decltype(vectors)::value>(lines, x + first, width,
                                                                 out + first);
  });
}

void scatter(const Lines& lines, const double* y, Index width, double* sums) {
  for_column_runs(width, [&](auto lanes, auto vectors, Index first) {
    scatter_run<decltype(lanes)::value, decltype(vectors)::value>(lines, y + first, width,
                                                                  sums + first);
  });
}

}  // namespace
}  // namespace loadstone::kernels
