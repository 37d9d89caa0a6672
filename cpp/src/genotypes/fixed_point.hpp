// Rounds a vector to 48-bit fixed point, in the signed bytes that the genotype kernels multiply.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/genotype_kernels.hpp"

namespace loadstone {

/// Calls store(i, l, byte) so that value(i) ≈ unit·Σ_l 256^l·byte, and returns the unit. The error
/// is at most 2⁻⁴⁷ of the largest value. If any value is not finite, the unit is NaN.
template <class Value, class Store>
double to_limbs(Index count, Value value, Store store) {
  double largest = 0, zero_if_finite = 0;
  for (Index i = 0; i < count; ++i)
    largest = std::max(largest, std::abs(value(i))), zero_if_finite += value(i) * 0;
  // Six signed bytes reach to just under 2⁴⁷. Values too tiny to be scaled up count as 0.
  const double unit = std::max(largest, 0x1p-960) * 0x1.02p-47, scale = 1 / unit;
  // Adding 1.5·2⁵² rounds a number to an integer in the low bits. With 128 added to each byte, no
  // byte borrows from the next, and flipping its top bit takes the 128 off again.
  constexpr std::uint64_t bias = 0x808080808080;
  for (Index i = 0; i < count; ++i) {
    const auto bytes = (std::bit_cast<std::uint64_t>(value(i) * scale + 0x1.8p52) + bias) ^ bias;
    for (int l = 0; l < kernels::limbs; ++l) store(i, l, static_cast<std::int8_t>(bytes >> 8 * l));
  }
  return unit + zero_if_finite;
}

}  // namespace loadstone
