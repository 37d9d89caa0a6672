// The coordinates Aᵀ·V of a cloud's points on some axes.
#pragma once

#include "data/cloud.hpp"

namespace loadstone {

/// The order in which `project` writes coordinates fastest.
inline Order coordinate_order(const Cloud& cloud) {
  return cloud.points_are_contiguous() ? Order::row_major : Order::column_major;
}

/// The order in which `project` reads these many axes fastest.
Order axis_order(Index dimension, Index axes);

/// Writes a row of `coordinates` for each point. If `row_squares` is given, the same pass fills it
/// with the sum of squares of each row of Z.
void project(const Cloud& cloud, View<const double> axes, View<double> coordinates,
             double* row_squares, int threads);

}  // namespace loadstone
