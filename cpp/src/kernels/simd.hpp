// SIMD vectors as wide as the instruction set allows, built on GCC's and Clang's vector extension.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "kernels/kernels.hpp"

#define LOADSTONE_INLINE [[gnu::always_inline]] inline
// Accumulators stay in registers only if the loops over them are unrolled.
#define LOADSTONE_UNROLL _Pragma("GCC unroll 32")

namespace loadstone::kernels {
namespace {

#if defined(__AVX512F__)
constexpr int vector_bytes = 64, vector_registers = 32;
#elif defined(__AVX2__)
constexpr int vector_bytes = 32, vector_registers = 16;
#elif defined(__aarch64__)
constexpr int vector_bytes = 16, vector_registers = 32;
#else
constexpr int vector_bytes = 16, vector_registers = 16;
#endif

template <class T>
constexpr int max_lanes = vector_bytes / sizeof(T);

template <class T, int Lanes>
struct VectorOf {
  typedef T type __attribute__((vector_size(Lanes * sizeof(T))));
};

template <class T, int Lanes>
using Vec = typename VectorOf<T, Lanes>::type;

template <class T>
using IntegerLike = std::conditional_t<sizeof(T) == 8, long long, int>;

template <int Lanes, class T>
LOADSTONE_INLINE Vec<T, Lanes> load(const T* from) {
  Vec<T, Lanes> vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V, class T>
LOADSTONE_INLINE void store(V vector, T* to) {
  __builtin_memcpy(to, &vector, sizeof vector);
}

/// Loads floats or doubles as doubles. GCC 12 compiles this loop to a single instruction.
template <int Lanes, class T>
LOADSTONE_INLINE Vec<double, Lanes> load_doubles(const T* from) {
  Vec<double, Lanes> vector{};
  LOADSTONE_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) vector[lane] = from[lane];
  return vector;
}

template <int Lanes, class T>
LOADSTONE_INLINE Vec<T, Lanes> broadcast(T value) {
  return value - Vec<T, Lanes>{};
}

/// Returns a mask of the lanes from `first` on. A loop whose length is no multiple of `Lanes` ends
/// with a vector that overlaps the one before, and this mask picks the lanes that are new.
template <class T, int Lanes>
LOADSTONE_INLINE auto lanes_from(Index first) {
  Vec<IntegerLike<T>, Lanes> lane_index{};
  LOADSTONE_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) lane_index[lane] = lane;
  return lane_index >= static_cast<IntegerLike<T>>(first);
}

/// Returns lanes First, First + 2, … of a and then of b.
template <int First, class V>
LOADSTONE_INLINE V every_other_lane(V a, V b) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) __attribute__((always_inline)) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, (2 * Lane + First)...);
#else
    return __builtin_shuffle(a, b, decltype(a < b){(2 * Lane + First)...});
#endif
  }(std::make_integer_sequence<int, sizeof(V) / sizeof(a[0])>{});
}

/// Sets totals[v] to the sum of the lanes of vectors[v]. Each pairwise addition serves two vectors.
/// `totals` must have room for whole vectors.
template <int Lanes, int Count, int Span = Lanes, class V, class T>
LOADSTONE_INLINE void sum_lanes(const V (&vectors)[Count], T* totals) {
  if constexpr (Span == 1) {
    LOADSTONE_UNROLL
    for (int v = 0; v < Count; ++v) store(vectors[v], totals + v * Lanes);
  } else {
    V halved[(Count + 1) / 2];
    LOADSTONE_UNROLL
    for (int v = 0; v < Count; v += 2) {
      const V a = vectors[v], b = vectors[v + 1 < Count ? v + 1 : v];
      halved[v / 2] = every_other_lane<0>(a, b) + every_other_lane<1>(a, b);
    }
    sum_lanes<Lanes, (Count + 1) / 2, Span / 2>(halved, totals);
  }
}

constexpr Index min_of(Index a, Index b) { return a < b ? a : b; }

/// Calls visit(constant) with `value`, from 1 to Most, as a compile-time constant.
template <int Max, class Visit>
LOADSTONE_INLINE void with_constant(Index value, Visit&& visit) {
  if (value == Max) return visit(std::integral_constant<int, Max>{});
  if constexpr (Max > 1) with_constant<Max - 1>(value, visit);
}

/// Calls visit(lanes) with the widest vector, down to one lane, that fits in a run of `length`.
template <int Lanes, class Visit>
LOADSTONE_INLINE void with_lanes(Index length, Visit&& visit) {
  if (length >= Lanes) return visit(std::integral_constant<int, Lanes>{});
  if constexpr (Lanes > 1) with_lanes<Lanes / 2>(length, visit);
}

/// Returns the next block's size, when `count` items go into nearly equal blocks up to `limit`.
constexpr Index balanced_size(Index count, Index limit) {
  if (count > 3 * limit) return limit;
  return count <= limit ? count : count <= 2 * limit ? (count + 1) / 2 : (count + 2) / 3;
}

/// Spaces prefetches evenly over a loop, because the processor drops those that come in bursts.
class Prefetcher {
 public:
  LOADSTONE_INLINE Prefetcher(Lookahead& ahead, int madds_per_step)
      : ahead_(ahead),
        at_(ahead.at),
        end_(ahead.run_end),
        step_(min_of(cache_line_bytes,
                     static_cast<Index>(ahead.bytes_per_madd * madds_per_step / 2) + 1)) {}
  LOADSTONE_INLINE ~Prefetcher() {
    ahead_.at = at_;
    ahead_.run_end = end_;
  }

  LOADSTONE_INLINE void advance() {
    if (at_ >= end_) {
      const Runs& runs = ahead_.runs;
      if (ahead_.runs_begun == runs.count) return;
      const Index run = ahead_.runs_begun++;
      at_ = runs.offset + (runs.starts ? runs.starts[run] : run * runs.stride);
      end_ = at_ + runs.bytes;
    }
    __builtin_prefetch(reinterpret_cast<const void*>(at_));
    __builtin_prefetch(reinterpret_cast<const void*>(at_ + step_));
    at_ += 2 * step_;
  }

 private:
  Lookahead& ahead_;
  std::intptr_t at_, end_, step_;
};

}  // namespace
}  // namespace loadstone::kernels
