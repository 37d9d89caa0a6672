// Counts and recodes packed calls, and handles the missing ones.
#pragma once

#include "kernels/genotype_kernels.hpp"
#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

using Words = Vec<std::uint32_t, vector_bytes / 4>;

LOADSTONE_INLINE Words load_words(const void* from) {
  Words words;
  __builtin_memcpy(&words, from, sizeof words);
  return words;
}

/// Transposes the 4 × 4 fields of `Bits` bits that four vectors have side by side.
template <int Bits>
LOADSTONE_INLINE void transpose_fields(Words (&rows)[4]) {
  const auto exchange = [](Words& a, Words& b, int bits) __attribute__((always_inline)) {
    const Words difference = (a >> bits ^ b) & 0xffffffffu / ((1u << bits) + 1);
    a ^= difference << bits, b ^= difference;
  };
  exchange(rows[0], rows[1], Bits), exchange(rows[2], rows[3], Bits);
  exchange(rows[0], rows[2], 2 * Bits), exchange(rows[1], rows[3], 2 * Bits);
}

/// Prefetches a cache line, for a later block, and moves on to the next.
LOADSTONE_INLINE void prefetch_line(std::uintptr_t& upcoming) {
  __builtin_prefetch(reinterpret_cast<const void*>(upcoming), 0, 1);
  upcoming += cache_line_bytes;
}

template <class Bits>
LOADSTONE_INLINE Bits recoded(Bits calls, Plane plane) {
  constexpr auto low_bits =
      static_cast<std::conditional_t<sizeof calls == 8, std::uint64_t, std::uint32_t>>(
          0x5555555555555555);
  const Bits low = calls & low_bits, high = calls >> 1 & low_bits;
  if (plane == Plane::is_missing) return low & ~high;
  return plane == Plane::second_alleles ? high + (high & low) : high & low;
}

/// Calls visit(calls, offset) for each word of a variant. A masked sample has the code 0.
template <class Bits, class Visit>
LOADSTONE_INLINE void for_each_word(const std::uint8_t* calls, Index bytes,
                                    const std::uint8_t* mask, Visit visit) {
  const auto take = [&](Index at, Index size) __attribute__((always_inline)) {
    Bits word{}, wanted;
    __builtin_memcpy(&word, calls + at, size);
    __builtin_memcpy(&wanted, mask + at, sizeof wanted);
    visit(word & wanted, at);
  };
  constexpr Index step = sizeof(Bits);
  Index at = 0;
  for (; at + step <= bytes; at += step) take(at, step);
  if (at < bytes) take(at, bytes - at);
}

CallCounts count(const std::uint8_t* calls, Index bytes, const std::uint8_t* mask) {
  Index missing = 0, either = 0, both = 0;
  for_each_word<std::uint64_t>(calls, bytes, mask, [&](std::uint64_t word, Index) {
    missing += __builtin_popcountll(recoded(word, Plane::is_missing));
    either += __builtin_popcountll(word & 0xaaaaaaaaaaaaaaaa);
    both += __builtin_popcountll(recoded(word, Plane::is_homozygous_second));
  });
  return {missing, either - both, both};
}

void recode(const std::uint8_t* calls, Index bytes, const std::uint8_t* mask, Plane plane,
            std::uint8_t* to) {
  __builtin_memset(to + (bytes - 1) / 64 * 64, 0, 64);
  with_constant<3>(static_cast<int>(plane) + 1, [&](auto number) __attribute__((always_inline)) {
    for_each_word<Words>(calls, bytes, mask,
                         [&](Words word, Index at) __attribute__((always_inline)) {
                           store(recoded(word, static_cast<Plane>(number - 1)), to + at);
                         });
  });
}

/// Neighbours in the list have different variants, so that their sums do not wait for each other.
Index list_missing(const CallBlock& block, MissingCall* list) {
  Index length = 0;
  for (Index at = 0; at < block.bytes; at += 16)
    for (Index j = 0; j < block.count; ++j) {
      std::uint64_t words[2];
      __builtin_memcpy(words, block.calls + j * block.stride + at, sizeof words);
      std::uint64_t bits = words[0] | words[1] << 1;
      MissingCall* next = list + length;
      length += __builtin_popcountll(bits);
      // Four entries are written at a time, needed or not, which saves mispredicted branches.
      do {
        LOADSTONE_UNROLL
        for (int entry = 0; entry < 4; ++entry, bits &= bits - 1) {
          const int bit = __builtin_ctzll(bits | 1ull << 63);
          *next++ = static_cast<MissingCall>((4 * at + bit / 2 + bit % 2 * 32) << variant_bits | j);
        }
      } while (bits);
    }
  return length;
}

/// Calls visit(sample, variant) for each missing call.
template <class Visit>
LOADSTONE_INLINE void for_each_missing(const MissingCall* list, Index count, Visit visit) {
  _Pragma("GCC unroll 4") for (Index entry = 0; entry < count; ++entry)
      visit(list[entry] >> variant_bits, list[entry] % max_variants_per_block);
}

/// Adds `Count` numbers, in vectors that the processor has.
template <int Count>
LOADSTONE_INLINE void add_numbers(const double* from, double* to) {
  constexpr int lanes = min_of(Count, max_lanes<double>);
  for (int i = 0; i < Count; i += lanes) store(load<lanes>(to + i) + load<lanes>(from + i), to + i);
}

template <int Width>
void gather_missing(const MissingCall* list, Index count, const double* x, double* t) {
  for_each_missing(list, count,
                   [=](Index i, Index j) { add_numbers<Width>(x + Width * i, t + Width * j); });
}

template <int Width>
void scatter_missing(const MissingCall* list, Index count, const double* u, double* y) {
  for_each_missing(list, count,
                   [=](Index i, Index j) { add_numbers<Width>(u + Width * j, y + Width * i); });
}

}  // namespace
}  // namespace loadstone::kernels
