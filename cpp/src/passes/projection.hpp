// These passes multiply a cloud by a thin matrix, as for its points' coordinates Aᵀ·V on some axes.
#pragma once

#include <span>

#include "data/cloud.hpp"

namespace loadstone {

/// Returns the storage order in which `project` writes coordinates fastest.
inline Order coordinate_order(const Cloud& cloud) {
  return cloud.points_are_contiguous() ? Order::row_major : Order::column_major;
}

/// Copies the axes into the layout that `project` reads fastest, which may add columns of zeros.
template <class T>
Matrix<T> arranged_axes(View<const double> axes, bool points_are_contiguous);

/// Writes factor·Aᵀ·V, a row for each point, multiplying in precision T. If `row_squares` is given,
/// the same pass fills it with each row's sum of squares in Z. Float output bypasses
/// `StoragePasses`.
template <class T, class Out>
void project(const Cloud& cloud, View<const T> axes, View<Out> coordinates, double* row_squares,
             int threads, double factor = 1);

/// Returns Aᵀ·V, for axes in any layout.
Matrix<double> coordinates(const Cloud& cloud, View<const double> axes, int threads,
                           double* row_squares = nullptr, Order order = Order::column_major);

double projection_cost(const Cloud& cloud, Index axes);

/// Adds weights[i] times row i of a cloud of rows to column groups[i] of the p × g result.
Matrix<double> group_sums(const Cloud& cloud, std::span<const Index> groups,
                          std::span<const double> weights, Index count, int threads);

}  // namespace loadstone
