// This file is compiled once for each instruction set, under the rules that variant.cpp states.
#include "kernels/genotype_kernels.hpp"
#include "kernels/simd.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace loadstone::kernels {
namespace {

constexpr int lanes = vector_bytes / 4;
using Words = Vec<std::uint32_t, lanes>;
using Ints = Vec<std::int32_t, lanes>;
using Doubles = Vec<double, lanes / 2>;

// add_products adds calls·limbs, byte by byte. widen gives the total of each 32-bit lane.
#if defined(__AVX512VNNI__)
using Sums = Ints;
// GCC 12 copies the sums of the intrinsic between registers, which halves the speed.
LOADSTONE_INLINE void add_products(Sums& sums, Words calls, Words limb) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(calls), "v"(limb));
}
LOADSTONE_INLINE Ints widen(Sums sums) { return sums; }
#elif defined(__AVX2__)
using Sums = Vec<std::int16_t, 2 * lanes>;
LOADSTONE_INLINE void add_products(Sums& sums, Words calls, Words limb) {
  sums += Sums(_mm256_maddubs_epi16(__m256i(calls), __m256i(limb)));
  asm("" : "+x"(sums));  // Otherwise GCC delays the additions, and runs out of registers.
}
LOADSTONE_INLINE Ints widen(Sums sums) {
  return Ints(_mm256_madd_epi16(__m256i(sums), _mm256_set1_epi16(1)));
}
#else
using Sums = Vec<std::int16_t, 2 * lanes>;
using Halves = Vec<std::uint16_t, 2 * lanes>;
LOADSTONE_INLINE void add_products(Sums& sums, Words calls, Words limb) {
  sums +=
      (Sums(calls) & 3) * (Sums(Halves(limb) << 8) >> 8) + (Sums(calls) >> 8) * (Sums(limb) >> 8);
}
LOADSTONE_INLINE Ints widen(Sums sums) {
  return (Ints(Words(sums) << 16) >> 16) + (Ints(sums) >> 16);
}
#endif

/// This many vectors of calls, times six limbs, fill the registers with sums.
constexpr int tile = vector_registers / 8;

LOADSTONE_INLINE Words load_words(const void* from) {
  Words words;
  __builtin_memcpy(&words, from, sizeof words);
  return words;
}

/// Returns call number `field` of each byte.
LOADSTONE_INLINE Words calls_at(Words packed, int field) {
  return packed >> 2 * field & 0x03030303;
}

/// Adds unit·Σ_l 256^l·sums[l] to `lanes` totals. Two limbs at a time fit 32 bits.
LOADSTONE_INLINE void add_joined(const Sums (&sums)[limbs], double unit, double* totals) {
  Doubles joined[2] = {};
  LOADSTONE_UNROLL
  for (int l = limbs - 2; l >= 0; l -= 2) {
    const Ints both = widen(sums[l]) + widen(sums[l + 1]) * 256;
    const auto wide = __builtin_convertvector(both, Vec<double, lanes>);
    Doubles halves[2];
    __builtin_memcpy(halves, &wide, sizeof wide);
    for (int half = 0; half < 2; ++half) joined[half] = joined[half] * 65536 + halves[half];
  }
  for (int half = 0; half < 2; ++half) {
    double* to = totals + half * lanes / 2;
    store(load<lanes / 2>(to) + unit * joined[half], to);
  }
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
          *next++ = static_cast<MissingCall>((4 * at + bit / 2 + bit % 2 * 32) << 8 | j);
        }
      } while (bits);
    }
  return length;
}

void sum_over_samples(const CallBlock& block, const std::int8_t* x, double* sums,
                      const std::uint8_t* ahead) {
  alignas(64) double totals[variants_per_block][lanes];
  __builtin_memset(totals, 0, block.count * sizeof totals[0]);
  // The limbs of a band of samples stay in the L1 cache while all the variants pass.
  constexpr Index band = steps_per_sum / 4 * vector_bytes;
  auto upcoming = reinterpret_cast<std::uintptr_t>(ahead ? ahead : block.calls);
  const Index advance = ahead ? tile * vector_bytes : 0;
  for (Index first = 0; first < block.bytes; first += band) {
    const Index last = min_of(first + band, block.bytes);
    for (Index j = 0; j < block.count; j += tile) {
      Sums partial[tile][limbs] = {};
      for (Index at = first; at < last; at += vector_bytes, upcoming += advance) {
        for (int line = 0; line < tile * vector_bytes; line += 64)
          __builtin_prefetch(reinterpret_cast<const void*>(upcoming + line), 0, 1);
        LOADSTONE_UNROLL
        for (int field = 0; field < 4; ++field) {
          Words calls[tile];
          LOADSTONE_UNROLL
          for (int r = 0; r < tile; ++r)
            calls[r] = calls_at(load_words(block.calls + (j + r) * block.stride + at), field);
          LOADSTONE_UNROLL
          for (int l = 0; l < limbs; ++l) {
            const Words limb =
                load_words(x + (4 * at + field * vector_bytes) * limbs + l * vector_bytes);
            LOADSTONE_UNROLL
            for (int r = 0; r < tile; ++r) add_products(partial[r][l], calls[r], limb);
          }
        }
      }
      LOADSTONE_UNROLL
      for (int r = 0; r < tile; ++r) add_joined(partial[r], 1, totals[j + r]);
    }
  }
  for (Index j = 0; j < block.count; j += 4) {
    Doubles folded[4];
    for (int r = 0; r < 4; ++r)
      folded[r] = load<lanes / 2>(totals[j + r]) + load<lanes / 2>(totals[j + r] + lanes / 2);
    double four[8];
    sum_lanes<lanes / 2>(folded, four);
    __builtin_memcpy(sums + j, four, 4 * sizeof(double));
  }
}

/// Transposes the 4 × 4 bytes in each lane of four variants, so that a lane has one byte of each.
LOADSTONE_INLINE void interleave(const std::uint8_t* calls, Index stride, Words (&to)[4]) {
  const auto exchange = [](Words& a, Words& b, int bits, std::uint32_t low)
                            __attribute__((always_inline)) {
                              const Words difference = (a >> bits ^ b) & low;
                              a ^= difference << bits, b ^= difference;
                            };
  Words a = load_words(calls), b = load_words(calls + stride), c = load_words(calls + 2 * stride),
        d = load_words(calls + 3 * stride);
  exchange(a, b, 8, 0x00ff00ff), exchange(c, d, 8, 0x00ff00ff);
  exchange(a, c, 16, 0x0000ffff), exchange(b, d, 16, 0x0000ffff);
  to[0] = a, to[1] = b, to[2] = c, to[3] = d;
}

void sum_over_variants(const CallBlock& block, const std::int8_t* u, const double* units,
                       View<double> y) {
  const Index groups = block.count / 4;
  Words strip[steps_per_sum][4];
  for (Index at = 0; at < block.bytes; at += vector_bytes) {
    for (Index g = 0; g < groups; ++g)
      interleave(block.calls + 4 * g * block.stride + at, block.stride, strip[g]);
    for (Index v = 0; v < y.cols; ++v)
      for (int byte = 0; byte < 4; ++byte) {
        LOADSTONE_UNROLL
        for (int first = 0; first < 4; first += tile) {
          Sums partial[tile][limbs] = {};
          const std::int8_t* weights = u + v * steps_per_sum * limbs * 4;
          for (Index g = 0; g < groups; ++g) {
            Words calls[tile];
            LOADSTONE_UNROLL
            for (int r = 0; r < tile; ++r) calls[r] = calls_at(strip[g][byte], first + r);
            LOADSTONE_UNROLL
            for (int l = 0; l < limbs; ++l, weights += 4) {
              std::uint32_t four;
              __builtin_memcpy(&four, weights, 4);
              LOADSTONE_UNROLL
              for (int r = 0; r < tile; ++r)
                add_products(partial[r][l], calls[r], broadcast<lanes>(four));
            }
          }
          double* totals = y.data + v * y.col_stride + 4 * at + (4 * byte + first) * lanes;
          LOADSTONE_UNROLL
          for (int r = 0; r < tile; ++r) add_joined(partial[r], units[v], totals + r * lanes);
        }
      }
  }
}

void gather_missing(const MissingCall* list, Index count, const double* factors, const double* x,
                    double* t) {
  for (Index entry = 0; entry < count; ++entry) {
    const Index i = list[entry] >> 8, j = list[entry] & 255;
    store(load<2>(t + 2 * j) + factors[j] * load<2>(x + 2 * i), t + 2 * j);
  }
}

void scatter_missing(const MissingCall* list, Index count, const double* u, double* y) {
  for (Index entry = 0; entry < count; ++entry) {
    const Index i = list[entry] >> 8, j = list[entry] & 255;
    store(load<2>(y + 2 * i) + load<2>(u + 2 * j), y + 2 * i);
  }
}

}  // namespace

extern const GenotypeKernels LOADSTONE_VARIANT;
const GenotypeKernels LOADSTONE_VARIANT = {
    vector_bytes,      count,          recode,         list_missing, sum_over_samples,
    sum_over_variants, gather_missing, scatter_missing};

}  // namespace loadstone::kernels
