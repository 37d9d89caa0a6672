#include "data/checks.hpp"

#include <cmath>

#include "parallel/parallel_for.hpp"

namespace loadstone {

void check_shape(const Panel& view) {
  if (view.rows < 0 || view.cols < 0) throw InputError("a matrix has a negative size");
  if (view.rows > 0 && view.cols > 0 && !view.cells.data)
    throw InputError("a matrix's cells are a null pointer");
}

void check_symmetric(View<const double> matrix) {
  check_shape(matrix);
  const Index p = matrix.rows;
  if (p == 0 || matrix.cols != p) throw InputError("the matrix must be square, and not empty");
  // The tolerance is relative to the two standard deviations, so that units do not matter.
  Vector sqrt_tolerance(p);
  for (Index j = 0; j < p; ++j) sqrt_tolerance[j] = 1e-3 * std::sqrt(std::abs(matrix(j, j)));
  for_each_piece({0, p}, 16, [&](Range band) {  // A band uses up each cache line that it loads.
    for (Index i = band.begin; i < p; ++i) {
      for (Index j = band.begin; j < band.end; ++j) {
        if (std::abs(matrix(i, j) - matrix(j, i)) <= sqrt_tolerance[i] * sqrt_tolerance[j])
          continue;
        throw InputError("the matrix must be finite and symmetric, and is not", {j, i});
      }
    }
  });
}

void check_correlations(View<const double> matrix) {
  check_symmetric(matrix);
  for (Index j = 0; j < matrix.rows; ++j)
    if (std::abs(matrix(j, j) - 1) > 1e-3)
      throw InputError("a correlation matrix has ones on its diagonal, and this has not", {j});
}

void refuse_constant_columns(std::vector<Index> columns) {
  if (!columns.empty())
    throw InputError("there are no correlations, because the values are constant",
                     std::move(columns), InputError::Cause::constant_columns);
}

}  // namespace loadstone
