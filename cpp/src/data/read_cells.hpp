// Reads stored cells as doubles, with NaN in place of the codes for missing values.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/kernels.hpp"
#include "loadstone/cells.hpp"

namespace loadstone {

/// Rounds a code as the cells were rounded: −9.99 is another number in float32.
inline double as_stored(double code, CellType type) {
  if (type == CellType::float32) return static_cast<float>(code);
  if (type != CellType::float16 || code == 0 || !(std::abs(code) <= 65504)) return code;
  // A float16 has 11 significant bits, of which the last is worth at least 2⁻²⁴.
  const double spacing = std::ldexp(1, std::max(std::ilogb(code) - 10, -24));
  return std::nearbyint(code / spacing) * spacing;
}

template <class T>
void mark_missing(T* cells, Index count, T code) {
  for (Index i = 0; i < count; ++i)
    cells[i] = cells[i] == code ? std::numeric_limits<T>::quiet_NaN() : cells[i];
}

inline void read_cells(const void* from, CellType type, Index count, Index stride,
                       const MissingCodes& codes, double* to) {
  const double first = codes.empty() ? std::nan("") : as_stored(codes[0], type);
  kernels::active().widen(from, type, count, stride, first, to);
  for (std::size_t i = 1; i < codes.size(); ++i) mark_missing(to, count, as_stored(codes[i], type));
}

}  // namespace loadstone
