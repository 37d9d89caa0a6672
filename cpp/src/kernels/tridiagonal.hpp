// Eigenpairs of a tridiagonal matrix T, one in each SIMD lane. LAPACK computes them one at a time,
// and so waits on the latency of each step of the recurrences.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

constexpr int pair_lanes = max_lanes<double>;
using PerPair = Vec<double, pair_lanes>;

LOADSTONE_INLINE PerPair magnitude(PerPair x) { return x < 0 ? -x : x; }

/// The sign changes among T − x·I's leading minors (a Sturm sequence) count eigenvalues below x.
template <int Vectors>
void bisect_batch(const Bands& t, Index first, int halvings, double* values) {
  using Bits = Vec<unsigned long long, pair_lanes>;
  PerPair x[Vectors] = {};
  Bits lane{};
  LOADSTONE_UNROLL
  for (int i = 0; i < pair_lanes; ++i) lane[i] = i;

  for (double step = t.norm_bound / 2; halvings > 0; --halvings, step /= 2) {
    PerPair minor[Vectors], previous[Vectors] = {};
    Bits sign_changes[Vectors] = {};
    LOADSTONE_UNROLL
    for (int v = 0; v < Vectors; ++v) minor[v] = broadcast<pair_lanes>(1.0);
    for (Index top = 0; top < t.order; top += 8) {
      for (Index i = top, end = min_of(top + 8, t.order); i < end; ++i) {
        // The 1e-40 keeps two consecutive minors from both being zero.
        const double square = t.off_diagonal[i] * t.off_diagonal[i] + 1e-40;
        LOADSTONE_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          const PerPair next = (t.diagonal[i] - x[v]) * minor[v] - square * previous[v];
          sign_changes[v] += ((Bits)next ^ (Bits)minor[v]) >> 63;
          previous[v] = minor[v];
          minor[v] = next;
        }
      }
      LOADSTONE_UNROLL
      for (int v = 0; v < Vectors; ++v) {  // Scaling by 2^−exponent keeps them in range.
        const PerPair size = magnitude(minor[v]) + magnitude(previous[v]);
        const auto rescale = (PerPair)((0x7FEULL << 52) - ((Bits)size & 0x7FFULL << 52));
        minor[v] *= rescale;
        previous[v] *= rescale;
      }
    }
    LOADSTONE_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Bits rank = lane + static_cast<unsigned long long>(first + v * pair_lanes);
      x[v] += sign_changes[v] + rank < static_cast<unsigned long long>(t.order) ? step : -step;
    }
  }
  for (int v = 0; v < Vectors; ++v) store(x[v], values + v * pair_lanes);
}

void bisect(const Bands& t, Range ranks, int halvings, double* values) {
  constexpr int max_vectors = vector_registers / 8 + 1;
  for (Index first = ranks.begin, vectors; first < ranks.end; first += vectors * pair_lanes) {
    vectors = balanced_size((ranks.end - first + pair_lanes - 1) / pair_lanes, max_vectors);
    double batch[max_vectors * pair_lanes];
    with_constant<max_vectors>(vectors, [&](auto count) {
      bisect_batch<decltype(count)::value>(t, first, halvings, batch);
    });
    for (Index j = first; j < min_of(first + vectors * pair_lanes, ranks.end); ++j)
      values[j] = batch[j - first];
  }
}

/// Solves (T − x·I)·z = γ·e_r with z_r = 1, for the r that gives the least |γ|: a step of inverse
/// iteration from the best unit vector. T − x·I is factored from the top down to row r, and from
/// the bottom up to it. Returns the Rayleigh quotient's correction to x, and sets ‖z‖².
LOADSTONE_INLINE PerPair solve_twisted(const Bands& t, PerPair x, PerPair* z, PerPair* from_below,
                                       PerPair& squares) {
  const Index n = t.order;
  const double *d = t.diagonal, *e = t.off_diagonal;
  const auto ratio = [](double entry, PerPair pivot) __attribute__((always_inline)) {
    return entry / (magnitude(pivot) < 1e-30 ? broadcast<pair_lanes>(1e-30) : pivot);
  };
  // from_above[i] is −z_i/z_(i+1), and borrows z's memory. from_below[i] is −z_i/z_(i−1).
  PerPair *from_above = z, down{}, up{};
  for (Index i = 0, l = n - 1; i < n; ++i, --l) {
    from_above[i] = down = ratio(e[i + 1], d[i] - x - e[i] * down);
    from_below[l] = up = ratio(e[l], d[l] - x - e[l + 1] * up);
  }
  PerPair gamma{}, smallest = broadcast<pair_lanes>(__builtin_inf()), r{};
  for (Index i = 0; i < n; ++i) {
    PerPair gamma_i = d[i] - x;
    if (i > 0) gamma_i -= e[i] * from_above[i - 1];
    if (i + 1 < n) gamma_i -= e[i + 1] * from_below[i + 1];
    const auto is_less = magnitude(gamma_i) < smallest;
    smallest = is_less ? magnitude(gamma_i) : smallest;
    gamma = is_less ? gamma_i : gamma;
    r = is_less ? broadcast<pair_lanes>(static_cast<double>(i)) : r;
  }
  PerPair entry{};
  for (Index i = n - 1; i >= 0; --i)
    z[i] = entry = (r == static_cast<double>(i) ? 1 : PerPair{}) - from_above[i] * entry;
  entry = squares = PerPair{};
  for (Index i = 0; i < n; ++i) {
    z[i] = entry = z[i] - (r < static_cast<double>(i) ? from_below[i] : PerPair{}) * entry;
    squares += entry * entry;
  }
  return gamma / squares;
}

void eigenvectors(const Bands& t, Range ranks, double* values, View<double> vectors,
                  double* residuals, double* work) {
  const Index n = t.order;
  const double *d = t.diagonal, *e = t.off_diagonal;
  PerPair *z = reinterpret_cast<PerPair*>(work), x, squares;
  for (Index first = ranks.begin; first < ranks.end; first += pair_lanes) {
    const Index count = min_of(pair_lanes, ranks.end - first);
    for (int lane = 0; lane < pair_lanes; ++lane) x[lane] = values[first + min_of(lane, count - 1)];
    // The first round makes a small eigenvalue as accurate as the entries of T determine it.
    for (int round = 0; round < 2; ++round) x += solve_twisted(t, x, z, z + n, squares);

    PerPair scale, residual_squares{}, term_squares{}, last{};
    for (int lane = 0; lane < pair_lanes; ++lane) scale[lane] = 1 / __builtin_sqrt(squares[lane]);
    for (Index i = 0; i < n; ++i) {
      const PerPair above = e[i] * last, below = i + 1 < n ? e[i + 1] * z[i + 1] : PerPair{};
      last = z[i];
      const PerPair middle = (d[i] - x) * last, sum = above + middle + below;
      residual_squares += sum * sum;
      term_squares += above * above + middle * middle + below * below;
      z[i] = magnitude(last) < 1e-100 ? PerPair{} : last * scale;  // Subnormals are slow.
    }
    for (int lane = 0; lane < count; ++lane) {
      values[first + lane] = x[lane];
      residuals[first + lane] = (__builtin_sqrt(residual_squares[lane]) +
                                 __DBL_EPSILON__ * __builtin_sqrt(term_squares[lane])) *
                                scale[lane];
      double* vector = vectors.data + (first + lane) * vectors.col_stride;
      for (Index i = 0; i < n; ++i) vector[i] = work[i * pair_lanes + lane];
    }
  }
}

}  // namespace
}  // namespace loadstone::kernels
