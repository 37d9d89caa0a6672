// Products in 8-bit integers, for AVX-512 VNNI, which multiplies 64 calls in one instruction.
//
// A vector is rounded to 48-bit fixed point, and cut into six signed bytes, its limbs. Their sums
// are exact, so the only error is that rounding: 2⁻⁴⁷ of the vector's largest entry.
#include "kernels/genotypes/calls.hpp"

namespace loadstone::kernels {
namespace {

constexpr int width = 2, limbs = 6, lanes = 16;
constexpr Index variants_per_block = 256, samples_per_line = 256;
using Sums = Vec<std::int32_t, lanes>;
using Doubles = Vec<double, lanes / 2>;

/// Calls store(i, l, byte) so that x_i ≈ unit·Σ_l 256^l·byte, and returns the unit. If any x_i is
/// not finite, the unit is NaN.
template <class Store>
LOADSTONE_INLINE double to_limbs(const double* x, Index count, Store store) {
  double largest = 0x1p-960, zero_if_finite = 0;  // Values too tiny to be scaled up count as 0.
  for (Index i = 0; i < count; ++i) {
    const double size = __builtin_fabs(x[i * width]);
    largest = size > largest ? size : largest, zero_if_finite += size * 0;
  }
  // Six signed bytes reach to just under 2⁴⁷.
  const double unit = largest * 0x1.02p-47, scale = 1 / unit;
  // Adding 1.5·2⁵² rounds a number to an integer in the low bits. With 128 added to each byte, no
  // byte borrows from the next, and flipping its top bit takes the 128 off again.
  constexpr std::uint64_t bias = 0x808080808080;
  for (Index i = 0; i < count; ++i) {
    const auto bytes =
        (__builtin_bit_cast(std::uint64_t, x[i * width] * scale + 0x1.8p52) + bias) ^ bias;
    LOADSTONE_UNROLL
    for (int l = 0; l < limbs; ++l) store(i, l, static_cast<std::uint8_t>(bytes >> 8 * l));
  }
  return unit + zero_if_finite;
}

/// Adds the products of four vectors of calls with each limb.
template <class Limb>
LOADSTONE_INLINE void add_products(Sums (&sums)[4][limbs], const Words (&calls)[4], Limb limb_of) {
  LOADSTONE_UNROLL
  for (int l = 0; l < limbs; ++l) {
    const Words limb = limb_of(l);
    // GCC 12 would copy the sums of the intrinsic between registers, which halves the speed.
    LOADSTONE_UNROLL
    for (int r = 0; r < 4; ++r)
      asm("vpdpbusd %2, %1, %0" : "+v"(sums[r][l]) : "v"(calls[r]), "v"(limb));
  }
}

/// Returns call number `field` of each byte.
LOADSTONE_INLINE Words calls_at(Words packed, int field) {
  return packed >> 2 * field & 0x03030303;
}

/// Sets halves[0] and halves[1] to Σ_l 256^l·sums[l], lane by lane. Two limbs fit 32 bits.
LOADSTONE_INLINE void join_limbs(const Sums (&sums)[limbs], Doubles (&halves)[2]) {
  Vec<double, lanes> joined{};
  LOADSTONE_UNROLL
  for (int l = limbs - 2; l >= 0; l -= 2)
    joined =
        joined * 65536 + __builtin_convertvector(sums[l] + sums[l + 1] * 256, Vec<double, lanes>);
  __builtin_memcpy(halves, &joined, sizeof joined);
}

/// Vector v starts at encoded + v·samples. It has its limbs, and in its last place its unit. Limb l
/// of sample 256·q + 4·b + f is byte ((4·q + f)·6 + l)·64 + b.
void encode(const double* x, Index samples, double* encoded) {
  for (int v = 0; v < width; ++v) {
    auto* to = reinterpret_cast<std::uint8_t*>(encoded + v * samples);
    encoded[(v + 1) * samples - 1] =
        to_limbs(x + v, samples, [to](std::size_t i, int l, std::uint8_t byte) {
          to[((i / samples_per_line * 4 + i % 4) * limbs + l) * 64 + i % samples_per_line / 4] =
              byte;
        });
  }
}

void sum_over_samples(const CallBlock& block, const double* encoded, double* t,
                      const std::uint8_t* ahead) {
  __builtin_memset(t, 0, block.count * width * sizeof(double));
  // The limbs of a band of samples stay in the L1 cache while all the variants pass.
  constexpr Index band = 16 * vector_bytes;
  const Index samples = 4 * block.bytes;
  auto upcoming = reinterpret_cast<std::uintptr_t>(ahead);
  for (int v = 0; v < width; ++v)
    for (Index first = 0; first < block.bytes; first += band) {
      const auto* x = reinterpret_cast<const std::uint8_t*>(encoded + v * samples);
      const double unit = encoded[(v + 1) * samples - 1];
      for (Index j = 0; j < block.count; j += 4) {
        Sums sums[4][limbs] = {};
        for (Index at = first, end = min_of(first + band, block.bytes); at < end;
             at += vector_bytes) {
          prefetch_line(upcoming), prefetch_line(upcoming);
          LOADSTONE_UNROLL
          for (int f = 0; f < 4; ++f) {
            Words calls[4];
            LOADSTONE_UNROLL
            for (int r = 0; r < 4; ++r)
              calls[r] = calls_at(load_words(block.calls + (j + r) * block.stride + at), f);
            add_products(sums, calls,
                         [&](int l) { return load_words(x + (4 * at + f * 64) * limbs + l * 64); });
          }
        }
        Doubles halves[2], folded[4];
        LOADSTONE_UNROLL
        for (int r = 0; r < 4; ++r) join_limbs(sums[r], halves), folded[r] = halves[0] + halves[1];
        double totals[lanes / 2];
        sum_lanes<lanes / 2>(folded, totals);
        for (int r = 0; r < 4; ++r) t[(j + r) * width + v] += unit * totals[r];
      }
    }
}

/// The sum of vector v for sample 256·q + 16·w + s is at ((16·q + s)·2 + v)·16 + w.
void sum_over_variants(const CallBlock& block, const double* u, double* totals) {
  constexpr Index max_groups = variants_per_block / 4;
  // Each word holds one limb of four variants, and each lane of the strip one byte of each of them.
  std::uint32_t words[width][max_groups][limbs];
  Words strip[max_groups][4];
  double units[width];
  for (int v = 0; v < width; ++v)
    units[v] = to_limbs(u + v, block.count, [&](std::size_t j, int l, std::uint8_t byte) {
      reinterpret_cast<std::uint8_t*>(&words[v][j / 4][l])[j % 4] = byte;
    });
  const Index groups = block.count / 4;
  for (Index at = 0; at < block.bytes; at += vector_bytes) {
    for (Index g = 0; g < groups; ++g) {
      LOADSTONE_UNROLL
      for (int r = 0; r < 4; ++r)
        strip[g][r] = load_words(block.calls + (4 * g + r) * block.stride + at);
      transpose_fields<8>(strip[g]);
    }
    for (int v = 0; v < width; ++v)
      for (int byte = 0; byte < 4; ++byte) {
        Sums sums[4][limbs] = {};
        for (Index g = 0; g < groups; ++g) {
          const Words packed = strip[g][byte];
          add_products(
              sums,
              {calls_at(packed, 0), calls_at(packed, 1), calls_at(packed, 2), calls_at(packed, 3)},
              [&](int l) { return broadcast<lanes>(words[v][g][l]); });
        }
        LOADSTONE_UNROLL
        for (int f = 0; f < 4; ++f) {
          double* to = totals + 4 * at * width + ((4 * byte + f) * width + v) * lanes;
          Doubles halves[2];
          join_limbs(sums[f], halves);
          for (int h = 0; h < 2; ++h)
            store(load<lanes / 2>(to + 8 * h) + units[v] * halves[h], to + 8 * h);
        }
      }
  }
}

void decode(const double* sums, Index samples, double* y) {
  for (Index i = 0; i < samples; ++i)
    for (int v = 0; v < width; ++v)
      y[i * width + v] +=
          sums[((i / samples_per_line * lanes + i % 16) * width + v) * lanes + i / 16 % lanes];
}

}  // namespace

extern const GenotypeKernels genotypes_vnni;
const GenotypeKernels genotypes_vnni = {
    .width = width,
    .variants_per_block = variants_per_block,
    .cost_per_call = 2.3,
    .count = count,
    .recode = recode,
    .list_missing = list_missing,
    .encode = encode,
    .sum_over_samples = sum_over_samples,
    .sum_over_variants = sum_over_variants,
    .decode = decode,
    .gather_missing = gather_missing<width>,
    .scatter_missing = scatter_missing<width>,
};

}  // namespace loadstone::kernels
