// One step of Householder tridiagonalisation is `reflect` and then `sweep`. LAPACK reads the matrix
// once to multiply it and again to update it; here one sweep does both.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

template <class V>
LOADSTONE_INLINE auto horizontal_sum(V vector) {
  using T = std::remove_reference_t<decltype(vector[0])>;
  constexpr int Lanes = sizeof(V) / sizeof(T);
  const V vectors[1] = {vector};
  T total[Lanes];
  sum_lanes<Lanes, 1>(vectors, total);
  return total[0];
}

template <class T>
void reflect(const Reflection<T>& step, Index j, T* diagonal, T* off_diagonal) {
  constexpr int Lanes = max_lanes<T>;
  constexpr Index line = cache_line_bytes / sizeof(T);
  using V = Vec<T, Lanes>;
  const Index top = j / line * line, end = step.padded_rows;
  T *v = step.previous, *w = step.update, *u = step.current;
  T* column = step.a.data + j * step.a.col_stride;

  // H·A·H = A − v·wᵀ − w·vᵀ, where w = A·v − (vᵀ·A·v/2)·v.
  V v_dot_av{};
  for (Index i = top; i < end; i += Lanes) {
    V product{};
    for (int part = 0; part < step.parts; ++part) {
      product += load<Lanes>(step.products + part * end + i);
      store(V{}, step.products + part * end + i);
    }
    product = lanes_from<T, Lanes>(j - i) ? product : V{};
    v_dot_av += product * load<Lanes>(v + i);
    store(product, w + i);
  }
  const T half = horizontal_sum(v_dot_av) / 2, v_j = v[j], w_j = w[j] - half * v_j;
  const T first = j + 1 == step.a.rows
                      ? 0
                      : column[j + 1] - v[j + 1] * w_j - (w[j + 1] - half * v[j + 1]) * v_j;
  *diagonal = column[j] - 2 * v_j * w_j;
  V squares{};
  for (Index i = top; i < end; i += Lanes) {
    const auto below = lanes_from<T, Lanes>(j + 1 - i);
    const V v_i = below ? load<Lanes>(v + i) : V{};
    const V w_i = below ? load<Lanes>(w + i) - half * v_i : V{};
    const V x =
        lanes_from<T, Lanes>(j + 2 - i) ? load<Lanes>(column + i) - v_i * w_j - w_i * v_j : V{};
    squares += x * x;
    store(v_i, v + i);
    store(w_i, w + i);
    store(x, u + i);
  }

  // The matrix's largest entry is about 1, so a column with a negligible norm is already reduced.
  const T tail_squares = horizontal_sum(squares), negligible = sizeof(T) == 8 ? T(1e-60) : T(1e-30);
  const T norm = T(__builtin_copysign(__builtin_sqrt(tail_squares + first * first), first));
  const T factor =
      tail_squares < negligible ? 0 : static_cast<T>(1 / __builtin_sqrt(norm * (norm + first)));
  *off_diagonal = tail_squares < negligible ? first : -norm;
  for (Index i = top; i < end; i += Lanes) {
    const auto is_first = lanes_from<T, Lanes>(j + 1 - i) & ~lanes_from<T, Lanes>(j + 2 - i);
    const V u_i = (is_first ? broadcast<Lanes>(first + norm) : load<Lanes>(u + i)) * factor;
    store(u_i, u + i);
    store(u_i, column + i);
  }
}

/// Sweeps `Cols` columns from j on. Their diagonal block is stored with both triangles.
template <class T, int Cols>
LOADSTONE_INLINE void sweep_columns(const Reflection<T>& step, Index j, T* product) {
  constexpr int Lanes = max_lanes<T>;
  constexpr Index line = cache_line_bytes / sizeof(T);
  using V = Vec<T, Lanes>;
  const T *v = step.previous, *w = step.update, *u = step.current;
  const Index top = j / line * line, end = step.padded_rows, stride = step.a.col_stride;
  T* a = step.a.data + j * stride;
  V v_j[Cols], w_j[Cols], u_j[Cols], mirrored[Cols] = {};
  LOADSTONE_UNROLL
  for (int c = 0; c < Cols; ++c) {
    v_j[c] = broadcast<Lanes>(v[j + c]);
    w_j[c] = broadcast<Lanes>(w[j + c]);
    u_j[c] = broadcast<Lanes>(u[j + c]);
  }
  const auto sweep_rows = [&](Index i, bool below) __attribute__((always_inline)) {
    const V v_i = load<Lanes>(v + i), w_i = load<Lanes>(w + i), u_i = load<Lanes>(u + i);
    V sum = load<Lanes>(product + i);
    LOADSTONE_UNROLL
    for (int c = 0; c < Cols; ++c) {
      const V cells = load<Lanes>(a + c * stride + i) - v_i * w_j[c] - w_i * v_j[c];
      store(cells, a + c * stride + i);
      sum += cells * u_j[c];
      if (below) mirrored[c] += cells * u_i;
    }
    store(sum, product + i);
  };
  for (Index i = top; i < top + line; i += Lanes) sweep_rows(i, false);
  if (top + line == end) return;
  for (Index i = top + line; i < end; i += Lanes) sweep_rows(i, true);
  T totals[Cols + Lanes];
  sum_lanes<Lanes, Cols>(mirrored, totals);
  store(load<Cols>(product + j) + load<Cols>(totals), product + j);
}

template <class T>
void sweep(const Reflection<T>& step, Index j, int part) {
  constexpr int cols = vector_registers / 8;
  // Each part keeps its columns from step to step, so that they stay in its core's cache.
  const Index first_group = (j + 1) / cols, groups = (step.a.rows + cols - 1) / cols;
  const Index first = first_group + (part + step.parts - first_group % step.parts) % step.parts;
  const Index count = (groups - first + step.parts - 1) / step.parts;
  for (Index visited = 0; visited < count; ++visited) {
    // Every other sweep goes backwards, and so begins with what the last one left in the cache.
    const Index group = first + step.parts * (j % 2 ? count - 1 - visited : visited);
    sweep_columns<T, cols>(step, group * cols, step.products + part * step.padded_rows);
  }
}

}  // namespace
}  // namespace loadstone::kernels
