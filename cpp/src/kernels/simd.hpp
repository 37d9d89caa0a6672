// Vectors of this variant's width, on the vector extension of GCC and Clang.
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
constexpr int widest = vector_bytes / sizeof(T);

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

/// Loads cells of either precision as doubles. Lane by lane, as GCC 12 makes one instruction of it.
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

/// A mask of the lanes from `first` on. A run that does not fill its last vector ends with one
/// that overlaps the one before, and this picks the lanes that are new.
template <class T, int Lanes>
LOADSTONE_INLINE auto lanes_from(Index first) {
  Vec<IntegerLike<T>, Lanes> number{};
  LOADSTONE_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) number[lane] = lane;
  return number >= static_cast<IntegerLike<T>>(first);
}

/// Lanes First, First + 2, … of a and then of b.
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

/// totals[v] = the sum of the lanes of vectors[v], for which each halving serves two vectors.
/// `totals` has room for whole vectors.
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

constexpr Index least(Index a, Index b) { return a < b ? a : b; }

/// Calls visit(constant) with `value`, from 1 to Most, as a compile-time constant.
template <int Most, class Visit>
LOADSTONE_INLINE void with_constant(Index value, Visit&& visit) {
  if (value == Most) return visit(std::integral_constant<int, Most>{});
  if constexpr (Most > 1) with_constant<Most - 1>(value, visit);
}

/// Calls visit(lanes) with the widest vector, down to one lane, that fits in a run of `length`.
template <int Lanes, class Visit>
LOADSTONE_INLINE void with_lanes(Index length, Visit&& visit) {
  if (length >= Lanes) return visit(std::integral_constant<int, Lanes>{});
  if constexpr (Lanes > 1) with_lanes<Lanes / 2>(length, visit);
}

/// The size of the next block, when `left` things go into equal blocks of at most `most`.
constexpr Index next_block(Index left, Index most) {
  if (left > 3 * most) return most;
  return left <= most ? left : left <= 2 * most ? (left + 1) / 2 : (left + 2) / 3;
}

/// Spreads a Lookahead's prefetches evenly over a loop: the processor drops those that come in
/// bursts.
class Prefetcher {
 public:
  LOADSTONE_INLINE Prefetcher(Lookahead& ahead, int madds_per_turn)
      : ahead_(ahead),
        at_(ahead.at),
        end_(ahead.run_end),
        step_(least(cache_line_bytes,
                    static_cast<Index>(ahead.bytes_per_madd * madds_per_turn / 2) + 1)) {}
  LOADSTONE_INLINE ~Prefetcher() {
    ahead_.at = at_;
    ahead_.run_end = end_;
  }

  LOADSTONE_INLINE void turn() {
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
