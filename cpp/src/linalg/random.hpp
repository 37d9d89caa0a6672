// Seeded random numbers, by xoshiro256++ (Blackman and Vigna), seeded through SplitMix64.
//
// The standard library's distributions are several times slower, and differ between vendors.
#pragma once

#include <cstdint>
#include <span>

#include "loadstone/matrix.hpp"

namespace loadstone {

class Random {
 public:
  /// Each `stream` of a seed is independent, so that parallel tasks need not share a generator.
  explicit Random(std::uint64_t seed, Index stream = 0);

  std::uint64_t bits() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a, shifted = b << 17;
    c ^= a, d ^= b, b ^= c, a ^= d, c ^= shifted, d = std::rotl(d, 45);
    return result;
  }

  /// The result lies in the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 11) + 0.5) * 0x1p-53; }

  /// Turns 32 random bits into a uniform integer in [0, bound) (Lemire, 2019).
  std::uint32_t below(std::uint32_t bound, std::uint32_t random) {
    std::uint64_t product = std::uint64_t{random} * bound;
    if (static_cast<std::uint32_t>(product) < bound) [[unlikely]] {
      while (static_cast<std::uint32_t>(product) < (0u - bound) % bound)
        product = (bits() >> 32) * bound;
    }
    return static_cast<std::uint32_t>(product >> 32);
  }

  /// Draws standard normal numbers, with float32's resolution.
  template <class T>
  void fill_normal(std::span<T> out);

  double chi_square(double dof);

  /// Writes a random permutation of `from`.
  template <class T, class To>
  void shuffle(std::span<const T> from, To* to) {
    Random local = *this;  // A local copy stays in registers.
    const auto place = [&](std::uint32_t i, std::uint64_t random) {
      const std::uint32_t j = local.below(i + 1, static_cast<std::uint32_t>(random));
      to[i] = from[i];
      std::swap(to[i], to[j]);
    };
    for (std::uint32_t i = 0; i < from.size(); i += 2) {
      const std::uint64_t random = local.bits();
      place(i, random);
      if (i + 1 < from.size()) place(i + 1, random >> 32);
    }
    *this = local;
  }

 private:
  float normal_by_rejection(std::uint32_t random);

  std::uint64_t state_[4];
};

/// Fills a matrix with independent uniform numbers of mean 0 and variance 1.
void fill_uniform(View<double> matrix, Random& random);

}  // namespace loadstone
