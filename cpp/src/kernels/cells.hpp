// Kernels that visit each cell once. In a row-major block a vector holds several variables; in a
// column-major one, several observations of one variable.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

/// This many rows share one load of the variables' constants.
constexpr Index rows_together = 8;

/// The constants of an `Affine`, in the precision T of the arithmetic.
template <class T, int Lanes>
struct AffineLanes {
  Vec<T, Lanes> center, multiplier, offset, fill;

  template <bool Fill, class In, class Out>
  LOADSTONE_INLINE void apply(const In* in, Out* out) const {
    Vec<T, Lanes> x;
    if constexpr (std::is_same_v<In, T>)
      x = load<Lanes>(in);
    else
      x = load_doubles<Lanes>(in);
    auto z = (x - center) * multiplier + offset;
    if constexpr (Fill) z = x == x ? z : fill;
    store(__builtin_convertvector(z, Vec<Out, Lanes>), out);
  }
};

// Both loops end with a vector that overlaps the one before, because writing twice does no harm.

template <int Lanes, bool Fill, class T, class In, class Out>
void standardize_rows(View<const In> in, AffineIn<T> map, View<Out> out) {
  for (Index first = 0; first < in.rows; first += rows_together) {
    const Index end = min_of(first + rows_together, in.rows);
    for (Index next = 0; next < in.cols; next += Lanes) {
      const Index j = min_of(next, in.cols - Lanes);
      const AffineLanes<T, Lanes> lanes{
          load<Lanes>(map.center + j), load<Lanes>(map.multiplier + j) * map.factor,
          load<Lanes>(map.offset + j) * map.factor,
          load<Lanes>((Fill ? map.fill : map.offset) + j) * map.factor};
      for (Index i = first; i < end; ++i)
        lanes.template apply<Fill>(in.data + i * in.row_stride + j,
                                   out.data + i * out.row_stride + j);
    }
  }
}

template <int Lanes, bool Fill, class T, class In, class Out>
void standardize_columns(View<const In> in, AffineIn<T> map, View<Out> out) {
  for (Index j = 0; j < in.cols; ++j) {
    const AffineLanes<T, Lanes> lanes{broadcast<Lanes>(map.center[j]),
                                      broadcast<Lanes>(map.multiplier[j] * map.factor),
                                      broadcast<Lanes>(map.offset[j] * map.factor),
                                      broadcast<Lanes>(Fill ? map.fill[j] * map.factor : T{})};
    const In* from = in.data + j * in.col_stride;
    Out* to = out.data + j * out.col_stride;
    const Index last = in.rows - Lanes;
    for (Index i = 0; i < last; i += Lanes) lanes.template apply<Fill>(from + i, to + i);
    lanes.template apply<Fill>(from + last, to + last);
  }
}

template <class In, class Out, class T = double>
void standardize(View<const In> in, Order order, const AffineIn<T>& map, View<Out> out) {
  const bool by_row = order == Order::row_major;
  with_lanes<max_lanes<T>>(by_row ? in.cols : in.rows, [&](auto lanes) {
    constexpr int Lanes = decltype(lanes)::value;
    if (by_row && map.fill) return standardize_rows<Lanes, true>(in, map, out);
    if (by_row) return standardize_rows<Lanes, false>(in, map, out);
    if (map.fill) return standardize_columns<Lanes, true>(in, map, out);
    standardize_columns<Lanes, false>(in, map, out);
  });
}

/// Floats are standardised in float32, which saves converting each one twice. The offset takes what
/// rounding leaves of the centre, so a large mean costs no accuracy.
void standardize_floats(View<const float> in, Order order, const Affine& map, View<float> out) {
  // Rounding the constants pays only if enough rows share them.
  if (in.rows < rows_together) return standardize(in, order, map, out);
  constexpr Index band = 1024;
  alignas(cache_line_bytes) float center[band], multiplier[band], offset[band], fill[band];
  for (Index first = 0, width; first < in.cols; first += width) {
    width = balanced_size(in.cols - first, band);
    const Affine exact{map.center + first, map.multiplier + first, map.offset + first,
                       map.fill ? map.fill + first : nullptr, map.factor};
    Index extremes = 0;  // These constants could overflow float32, or lose digits in it.
    for (Index j = 0; j < width; ++j) {
      const double c = exact.center[j], m = exact.multiplier[j] * exact.factor;
      const double size = __builtin_fabs(m);
      extremes += (__builtin_fabs(c) > 1e25) | (size > 1e25) | ((size < 1e-25) & (size != 0));
      center[j] = static_cast<float>(c);
      multiplier[j] = static_cast<float>(m);
    }
    for (Index j = 0; j < width; ++j) {
      const double remainder = (center[j] - exact.center[j]) * exact.multiplier[j];
      offset[j] = static_cast<float>((remainder + exact.offset[j]) * exact.factor);
    }
    if (exact.fill)
      for (Index j = 0; j < width; ++j) fill[j] = static_cast<float>(exact.fill[j] * exact.factor);
    const View<const float> from{in.data + first * in.col_stride, in.rows, width, in.row_stride,
                                 in.col_stride};
    const View<float> to{out.data + first * out.col_stride, in.rows, width, out.row_stride,
                         out.col_stride};
    const AffineIn<float> rounded{center, multiplier, offset, exact.fill ? fill : nullptr, 1};
    extremes > 0 ? standardize(from, order, exact, to) : standardize(from, order, rounded, to);
  }
}

template <int Lanes, bool Weighted>
struct TallyLanes {
  using V = Vec<double, Lanes>;
  V shift, multiplier, low, high, count{}, weight_sum{}, sum{}, squares{};

  LOADSTONE_INLINE void add(V x, V weight) {
    const V d = x == x ? (x - shift) * multiplier : V{}, weighted = Weighted ? weight * d : d;
    count = x == x ? count + 1 : count;
    if constexpr (Weighted) weight_sum = x == x ? weight_sum + weight : weight_sum;
    sum += weighted;
    squares += weighted * d;
    low = x < low ? x : low;
    high = x > high ? x : high;
  }

  /// Adds the lanes from `first` on, and treats the others as missing values.
  LOADSTONE_INLINE void add(V x, V weight, Index first) {
    add(lanes_from<double, Lanes>(first) ? x : broadcast<Lanes>(__builtin_nan("")), weight);
  }
};

template <int Lanes, bool Weighted, class T>
void tally_rows(View<const T> in, Tally out) {
  for (Index first = 0; first < in.rows; first += rows_together) {
    const Index end = min_of(first + rows_together, in.rows);
    for (Index next = 0; next < in.cols; next += Lanes) {
      const Index j = min_of(next, in.cols - Lanes);
      TallyLanes<Lanes, Weighted> lanes{load<Lanes>(out.shift + j), load<Lanes>(out.multiplier + j),
                                        load<Lanes>(out.low + j), load<Lanes>(out.high + j)};
      for (Index i = first; i < end; ++i) {
        const auto x = load_doubles<Lanes>(in.data + i * in.row_stride + j);
        const auto weight = broadcast<Lanes>(Weighted ? out.weight[i] : 1.0);
        __builtin_prefetch(in.data + (i + rows_together) * in.row_stride + j, 0, 2);
        j == next ? lanes.add(x, weight) : lanes.add(x, weight, next - j);
      }
      store(load<Lanes>(out.count + j) + lanes.count, out.count + j);
      if constexpr (Weighted)
        store(load<Lanes>(out.weight_sum + j) + lanes.weight_sum, out.weight_sum + j);
      store(load<Lanes>(out.sum + j) + lanes.sum, out.sum + j);
      store(load<Lanes>(out.squares + j) + lanes.squares, out.squares + j);
      store(lanes.low, out.low + j);
      store(lanes.high, out.high + j);
    }
  }
}

template <int Lanes, bool Weighted, class T>
void tally_columns(View<const T> in, Tally out) {
  const Index remainder = in.rows % Lanes, last = in.rows - Lanes;
  const auto weights = [&](Index i) __attribute__((always_inline)) {
    return Weighted ? load<Lanes>(out.weight + i) : Vec<double, Lanes>{};
  };
  for (Index j = 0; j < in.cols; ++j) {
    const T* column = in.data + j * in.col_stride;
    double low = out.low[j], high = out.high[j], count = 0, weight_sum = 0, sum = 0, squares = 0;
    TallyLanes<Lanes, Weighted> lanes{broadcast<Lanes>(out.shift[j]),
                                      broadcast<Lanes>(out.multiplier[j]), broadcast<Lanes>(low),
                                      broadcast<Lanes>(high)};
    for (Index i = 0; i < in.rows - remainder; i += Lanes)
      lanes.add(load_doubles<Lanes>(column + i), weights(i));
    if (remainder > 0)
      lanes.add(load_doubles<Lanes>(column + last), weights(last), Lanes - remainder);
    LOADSTONE_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      count += lanes.count[lane];
      weight_sum += lanes.weight_sum[lane];
      sum += lanes.sum[lane];
      squares += lanes.squares[lane];
      low = lanes.low[lane] < low ? lanes.low[lane] : low;
      high = lanes.high[lane] > high ? lanes.high[lane] : high;
    }
    out.count[j] += count;
    if constexpr (Weighted) out.weight_sum[j] += weight_sum;
    out.sum[j] += sum;
    out.squares[j] += squares;
    out.low[j] = low;
    out.high[j] = high;
  }
}

template <class T>
void tally(View<const T> in, Order order, const Tally& out) {
  const bool by_row = order == Order::row_major;
  with_lanes<max_lanes<double>>(by_row ? in.cols : in.rows, [&](auto lanes) {
    constexpr int Lanes = decltype(lanes)::value;
    if (by_row && out.weight) return tally_rows<Lanes, true>(in, out);
    if (by_row) return tally_rows<Lanes, false>(in, out);
    if (out.weight) return tally_columns<Lanes, true>(in, out);
    tally_columns<Lanes, false>(in, out);
  });
}

template <class T>
void add_row_squares(View<const T> block, double* __restrict sums) {
  if (block.row_stride == 1) {
    for (Index j = 0; j < block.cols; ++j) {
      const T* column = block.data + j * block.col_stride;
      for (Index i = 0; i < block.rows; ++i) sums[i] += column[i] * column[i];
    }
    return;
  }
  with_lanes<max_lanes<T>>(block.cols, [&](auto lanes) {
    constexpr int Lanes = decltype(lanes)::value;
    const Index last = block.cols - Lanes;
    const auto is_new = lanes_from<T, Lanes>((Lanes - block.cols % Lanes) % Lanes);
    for (Index i = 0; i < block.rows; ++i) {
      const T* row = block.data + i * block.row_stride;
      const auto tail = load<Lanes>(row + last);
      Vec<T, Lanes> squares[1] = {is_new ? tail * tail : Vec<T, Lanes>{}};
      for (Index j = 0; j < last; j += Lanes)
        squares[0] += load<Lanes>(row + j) * load<Lanes>(row + j);
      T total[Lanes];
      sum_lanes<Lanes, 1>(squares, total);
      sums[i] += total[0];
    }
  });
}

template <class T>
void scale(const T* __restrict cells, Index count, double factor, double* __restrict out) {
  for (Index i = 0; i < count; ++i) out[i] = factor * cells[i];
}

bool copy_finite(View<const float> from, View<float> to) {
  bool is_finite = true;
  with_lanes<max_lanes<float>>(from.rows, [&](auto lanes) {
    constexpr int Lanes = decltype(lanes)::value;
    using V = Vec<float, Lanes>;
    decltype(V{} == V{}) nonfinite{};
    for (Index j = 0; j < from.cols; ++j) {
      for (Index next = 0; next < from.rows; next += Lanes) {
        const Index i = min_of(next, from.rows - Lanes);
        const V x = load<Lanes>(from.data + i + j * from.col_stride);
        nonfinite |= x - x != V{};
        store(x, to.data + i + j * to.col_stride);
      }
    }
    for (int lane = 0; lane < Lanes; ++lane) is_finite &= !nonfinite[lane];
  });
  return is_finite;
}

}  // namespace
}  // namespace loadstone::kernels
