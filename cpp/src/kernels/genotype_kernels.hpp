// The inner loops of the products with genotypes. Neither kind unpacks a call into a double: one
// looks up sums in tables, and the other multiplies in 8-bit integers. See `genotypes/`.
#pragma once

#include <cstdint>

#include "loadstone/matrix.hpp"

namespace loadstone::kernels {

inline constexpr int variant_bits = 10;
inline constexpr Index max_variants_per_block = 1 << variant_bits;
inline constexpr int max_genotype_width = 4;

/// What a call is recoded as, still in two bits. A missing call is 0 in the first two.
enum class Plane { second_alleles, is_homozygous_second, is_missing };

/// A block of recoded variants. Each takes `bytes`, a multiple of 64, and `count` is one of 32.
struct CallBlock {
  std::uint8_t* calls;
  Index count, bytes, stride;
};

struct CallCounts {
  Index missing, heterozygous, homozygous_second;
};

/// A missing call is listed as 2¹⁰·sample + its variant's number in the block.
using MissingCall = std::uint32_t;

/// A `mask` has both bits set for each sample that takes part, and is padded to 64 bytes with 0.
/// The vectors x, u, t and y are taken `width` at a time, in row-major order.
struct GenotypeKernels {
  int width;
  Index variants_per_block;
  double cost_per_call;  ///< of either product, for each vector
  CallCounts (*count)(const std::uint8_t* calls, Index bytes, const std::uint8_t* mask);
  /// Recodes `bytes` of calls into `to`, and pads them with 0 to a multiple of 64.
  void (*recode)(const std::uint8_t* calls, Index bytes, const std::uint8_t* mask, Plane,
                 std::uint8_t* to);
  /// Lists the ones of a block, and returns their number. `list` needs room for 4 more.
  Index (*list_missing)(const CallBlock&, MissingCall* list);
  /// Writes x in the form that `sum_over_samples` reads, which takes no more room.
  void (*encode)(const double* x, Index samples, double* encoded);
  /// Sets t_j = Σ_i call(j, i)·x_i. Meanwhile it prefetches as many calls from `ahead` on.
  void (*sum_over_samples)(const CallBlock&, const double* encoded, double* t,
                           const std::uint8_t* ahead);
  /// Adds Σ_j call(j, i)·u_j to the sum of sample i. The sums are in an order of their own.
  void (*sum_over_variants)(const CallBlock&, const double* u, double* sums);
  /// Adds those sums to y.
  void (*decode)(const double* sums, Index samples, double* y);
  /// For each missing call, the first adds x_i to t_j, and the second u_j to y_i.
  void (*gather_missing)(const MissingCall*, Index count, const double* x, double* t);
  void (*scatter_missing)(const MissingCall*, Index count, const double* u, double* y);
};

/// Returns the best kernels for this processor, within the cap of LOADSTONE_KERNELS.
const GenotypeKernels& genotypes();

}  // namespace loadstone::kernels
