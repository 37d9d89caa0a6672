#pragma once
#include "loadstone/matrix.hpp"
namespace loadstone {
inline Matrix<double> pair_weights(View<const double> c) {
  double most = 0, least = 1e300;
  for (Index l = 0; l < c.cols; ++l)
    for (Index j = l + 1; j < c.rows; ++j)
      most = std::max(most, c(j, l)), least = std::min(least, c(j, l));
  if (least >= 0.8 * most) return {};
  Matrix<double> w(c.rows, c.cols);
  for (Index l = 0; l < c.cols; ++l)
    for (Index j = 0; j < c.rows; ++j) w(j, l) = j == l ? 1 : std::min(1.0, c(j, l) / (0.8 * most));
  return w;
}
}  // namespace loadstone
