// Turns stored cells of any type into doubles.
#pragma once

#include "kernels/simd.hpp"

namespace loadstone::kernels {
namespace {

struct Half {
  std::uint16_t bits;
};

struct Flag {
  std::uint8_t byte;
};

template <class T>
LOADSTONE_INLINE double value_of(T cell) {
  return static_cast<double>(cell);
}

LOADSTONE_INLINE double value_of(Flag cell) { return cell.byte != 0; }

LOADSTONE_INLINE double value_of(Half cell) {
  // In a float's fields the exponent is too small by 127 − 15. All ones means infinity or NaN.
  const std::uint32_t magnitude = cell.bits & 0x7fffu, sign = (cell.bits & 0x8000u) << 16;
  const std::uint32_t bits = sign | magnitude << 13 | (magnitude >= 0x7c00u ? 0x7f800000u : 0);
  return static_cast<double>(__builtin_bit_cast(float, bits)) * 0x1p112;
}

template <class T>
void widen_cells(const void* cells, Index count, Index stride, double code, double* __restrict to) {
  const T* __restrict from = static_cast<const T*>(cells);
  const auto value_or_nan = [code](T cell) __attribute__((always_inline)) {
    const double value = value_of(cell);
    return value == code ? __builtin_nan("") : value;
  };
  if (stride == 1)
    for (Index i = 0; i < count; ++i) to[i] = value_or_nan(from[i]);
  else
    for (Index i = 0; i < count; ++i) to[i] = value_or_nan(from[i * stride]);
}

void widen(const void* from, CellType type, Index count, Index stride, double code, double* to) {
  constexpr decltype(&widen_cells<double>) by_type[] = {
      widen_cells<std::int8_t>,   widen_cells<std::int16_t>,  widen_cells<std::int32_t>,
      widen_cells<std::int64_t>,  widen_cells<std::uint8_t>,  widen_cells<std::uint16_t>,
      widen_cells<std::uint32_t>, widen_cells<std::uint64_t>, widen_cells<Half>,
      widen_cells<float>,         widen_cells<double>,        widen_cells<Flag>};
  by_type[static_cast<int>(type)](from, count, stride, code, to);
}

}  // namespace
}  // namespace loadstone::kernels
