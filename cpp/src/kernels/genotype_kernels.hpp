// The inner loops of the products with genotypes, which run in 8-bit integers and are exact.
//
// A vector of doubles is rounded to 48-bit fixed point, and cut into six signed bytes, its limbs.
// A processor multiplies 32 or 64 calls by as many limbs in one instruction.
#pragma once

#include <cstdint>

#include "loadstone/matrix.hpp"

namespace loadstone::kernels {

inline constexpr int limbs = 6;

/// A 16-bit sum has room for this many additions of two calls times two limbs, each up to 512.
inline constexpr Index steps_per_sum = 60;

/// The variants are taken in blocks of at most this many, in groups of four.
inline constexpr Index variants_per_block = 4 * steps_per_sum;

/// What a call is recoded as, still in two bits. A missing call is 0 in the first two.
enum class Plane { second_alleles, is_homozygous_second, is_missing };

/// A block of recoded variants. Each takes `bytes`, a multiple of 64, and `count` is one of 4.
struct CallBlock {
  std::uint8_t* calls;
  Index count, bytes, stride;
};

struct CallCounts {
  Index missing, heterozygous, homozygous_second;
};

/// A missing call is listed as 256·sample + its variant's number in the block.
using MissingCall = std::uint32_t;

/// A `mask` has both bits set for each sample that takes part, and is padded to 64 bytes with 0.
struct GenotypeKernels {
  int vector_bytes;
  CallCounts (*count)(const std::uint8_t* calls, Index bytes, const std::uint8_t* mask);
  /// Recodes `bytes` of calls into `to`, and pads them with 0 to a multiple of 64.
  void (*recode)(const std::uint8_t* calls, Index bytes, const std::uint8_t* mask, Plane,
                 std::uint8_t* to);
  /// Lists the ones of a block, and returns their number. `list` needs room for 4 more.
  Index (*list_missing)(const CallBlock&, MissingCall* list);
  /// Sets sums[j] = Σ_i call(j, i)·x_i. With B = `vector_bytes`, limb l of sample 4·(B·q + b) + f
  /// is at x[((4·q + f)·6 + l)·B + b]. `ahead` is memory to prefetch, or null.
  void (*sum_over_samples)(const CallBlock&, const std::int8_t* x, double* sums,
                           const std::uint8_t* ahead);
  /// Adds units[v]·Σ_j call(j, i)·u_jv to y_iv. Limb l of u_jv, for j = 4·g + b, is at
  /// u[((60·v + g)·6 + l)·4 + b]. Sample 4·B·q + 16·w + s is at row 4·B·q + s·B/4 + w of y.
  void (*sum_over_variants)(const CallBlock&, const std::int8_t* u, const double* units,
                            View<double> y);
  /// These two take rows of two numbers. The first adds factors[j]·x_i to t_j for each missing
  /// call, and the second adds u_j to y_i.
  void (*gather_missing)(const MissingCall*, Index count, const double* factors, const double* x,
                         double* t);
  void (*scatter_missing)(const MissingCall*, Index count, const double* u, double* y);
};

/// Returns the best kernels for this processor, within the cap of LOADSTONE_KERNELS.
const GenotypeKernels& genotypes();

}  // namespace loadstone::kernels
