// Products of compressed lines with a thin row-major matrix, whose rows are whole cache lines. Each
// entry then costs one load, or one load and store, for every eight vectors.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

constexpr int sparse_lanes = widest<double>;
using SparseVec = Vec<double, sparse_lanes>;

/// Calls visit(vectors, first column) for runs of columns that fit in registers.
template <class Visit>
LOADSTONE_INLINE void for_column_runs(Index width, Visit&& visit) {
  constexpr int per_line = 8 / sparse_lanes, most_lines = 8 / per_line;
  for (Index first = 0; first < width; first += 8 * most_lines) {
    with_constant<most_lines>(least((width - first) / 8, most_lines), [&](auto lines) {
      visit(std::integral_constant<int, decltype(lines)::value * per_line>{}, first);
    });
  }
}

template <int Vectors>
void gather_run(Lines lines, const double* x, Index width, double* out) {
  constexpr int chains = Vectors < 4 ? 4 / Vectors : 1;  // of sums, to hide an addition's latency
  for (Index line = 0; line < lines.count; ++line) {
    SparseVec sums[chains][Vectors] = {};
    const auto add = [&](Index entry, int chain) __attribute__((always_inline)) {
      const double* row = x + lines.indices[entry] * width;
      LOADSTONE_UNROLL
      for (int v = 0; v < Vectors; ++v)
        sums[chain][v] += lines.values[entry] * load<sparse_lanes>(row + v * sparse_lanes);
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
      store(sums[0][v], out + line * width + v * sparse_lanes);
    }
  }
}

template <int Vectors>
void scatter_run(Lines lines, const double* y, Index width, double* sums) {
  for (Index line = 0; line < lines.count; ++line) {
    SparseVec factors[Vectors];
    LOADSTONE_UNROLL
    for (int v = 0; v < Vectors; ++v)
      factors[v] = load<sparse_lanes>(y + line * width + v * sparse_lanes);
    for (Index entry = lines.starts[line], end = lines.starts[line + 1]; entry < end; ++entry) {
      double* row = sums + lines.indices[entry] * width;
      const double value = lines.values[entry];
      LOADSTONE_UNROLL
      for (int v = 0; v < Vectors; ++v)
        store(load<sparse_lanes>(row + v * sparse_lanes) + value * factors[v],
              row + v * sparse_lanes);
    }
  }
}

void gather(const Lines& lines, const double* x, Index width, double* out) {
  for_column_runs(width, [&](auto vectors, Index first) {
    gather_run<decltype(vectors)::value>(lines, x + first, width, out + first);
  });
}

void scatter(const Lines& lines, const double* y, Index width, double* sums) {
  for_column_runs(width, [&](auto vectors, Index first) {
    scatter_run<decltype(vectors)::value>(lines, y + first, width, sums + first);
  });
}

}  // namespace
}  // namespace loadstone::kernels
