// Which eigenvalues of a Gram matrix meet the tolerance, given the precision it was formed in.
#pragma once

#include <numeric>

#include "linalg/eigenvalues.hpp"
#include "linalg/multiply.hpp"
#include "linalg/symmetric_eigen.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/gram.hpp"
#include "pca/routes.hpp"

namespace loadstone {

/// Rounding a matrix to precision T moves every eigenvalue by about this fraction of the largest.
template <class T>
constexpr double rounding_floor = std::is_same_v<T, float> ? 1e-7 : symmetric_eigen_rounding;

/// Counts the leading eigenvalues, up to `count`, that are within the tolerance in precision T.
template <class T>
Index count_resolved(const Cloud& cloud, const Vector& diagonal, const Eigenpairs& pairs,
                     Index count) {
  const double relative = Tolerance::of(cloud.source()).relative;
  const double error = gram_error_bound<T>(cloud);
  const double largest_diagonal = *std::max_element(diagonal.begin(), diagonal.end());
  for (Index j = 0; j < count; ++j) {
    const double allowed = relative * pairs.values[j] - rounding_floor<T> * pairs.values[0];
    if (error * largest_diagonal <= allowed) continue;
    // Entry (i, l) errs by up to error·√(G_ii·G_ll), which moves λ by about error·Σ v_i²·G_ii.
    double sensitivity = 0;
    for (Index i = 0; i < std::ssize(diagonal); ++i)
      sensitivity += pairs.vectors(i, j) * pairs.vectors(i, j) * diagonal[i];
    if (error * sensitivity > allowed) return j;
  }
  return count;
}

inline constexpr Index sampled_per_dimension = 4;

/// Predicts from the first points whether float32 will resolve the requested eigenvalues.
inline bool float32_resolves_sample(const Cloud& cloud, const Request& request) {
  const Index m = cloud.dimension();
  auto matrix = Matrix<float>::aligned(m, m);
  set_zero(matrix.view());
  Cloud::Reader<float> reader(cloud);
  for_each_piece({0, std::min(sampled_per_dimension * m, cloud.count())}, 256, [&](Range points) {
    add_outer_square<float>(reader.read({0, m}, points, Order::column_major), matrix.view());
  });
  Eigenvalues<float> eigenvalues;
  const std::span<const float> values = eigenvalues(matrix.view());
  const double error =
      gram_error_bound<float>(cloud) * std::reduce(values.begin(), values.end()) / m +
      rounding_floor<float> * values[0];
  // A sample of this size shrinks the smallest eigenvalue by up to (1 − ½)².
  return error < 2 * Tolerance::of(cloud.source()).relative * values[request.count - 1];
}

}  // namespace loadstone
