// Seeded random vectors, the same with every standard library.
#pragma once

#include <cmath>
#include <numbers>
#include <random>

#include "loadstone/matrix.hpp"

namespace loadstone {

using Random = std::mt19937_64;

/// Fills with independent uniform numbers of mean 0 and variance 1.
inline void fill_random(View<double> matrix, Random& random) {
  for (Index j = 0; j < matrix.cols; ++j)
    for (Index i = 0; i < matrix.rows; ++i)
      matrix(i, j) = (static_cast<double>(random() >> 11) * 0x1p-52 - 1) * std::numbers::sqrt3;
}

/// Fills with independent standard normal numbers, by the Box-Muller transform.
inline void fill_normal(View<double> matrix, Random& random) {
  const auto uniform = [&] { return static_cast<double>((random() >> 11) + 1) * 0x1p-53; };
  for (Index j = 0; j < matrix.cols; ++j) {
    for (Index i = 0; i < matrix.rows; ++i) {
      const double radius = std::sqrt(-2 * std::log(uniform()));
      matrix(i, j) = radius * std::cos(2 * std::numbers::pi * uniform());
    }
  }
}

}  // namespace loadstone
