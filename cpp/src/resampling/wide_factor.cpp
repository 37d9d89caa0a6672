#include "resampling/one_factor.hpp"

#include <cmath>

#include "linalg/eigenvalues.hpp"
#include "linalg/multiply.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace loadstone {
namespace {

/// Extra vectors allow for eigenvalues whose order changes when H is added.
constexpr Index extra_vectors = 4;

/// This holds ZᵀZ's leading eigenvalues, and their eigenvectors V = Zᵀ·U/√λ.
struct LeadingSpan {
  Vector values;
  Matrix<float> vectors;
};

LeadingSpan leading_span(View<const float> z, View<const float> gram, Index count) {
  Matrix<double> full(z.rows, z.rows);
  copy(gram, full.view());
  mirror_lower_triangle(full.view());
  Eigenpairs pairs = symmetric_eigen(full.view(), count, 0, 1);
  Matrix<float> u(z.rows, count);
  for (Index j = 0; j < count; ++j)
    for (Index i = 0; i < z.rows; ++i) u(i, j) = pairs.vectors(i, j) / std::sqrt(pairs.values[j]);
  auto v = Matrix<float>::zeros(z.cols, count);
  multiply_add(z.transposed(), u.view(), v.view());
  return {std::move(pairs.values), std::move(v)};
}

/// Says whether ‖H·v‖²/λ², about the relative error of v's eigenvalue, is small for every v.
bool stays_in_span(const LeadingSpan& span, View<const float> hv, Index ranks) {
  for (Index j = 0; j < ranks; ++j) {
    auto squares = Matrix<float>::zeros(1, 1);
    multiply_add(hv.col_block({j, j + 1}).transposed(), hv.col_block({j, j + 1}), squares.view());
    if (!(squares(0, 0) <= 1e-4 * span.values[j] * span.values[j])) return false;
  }
  return true;
}

}  // namespace

std::optional<Vector> wide_factor_eigenvalues(View<const float> z, View<const float> gram,
                                              Index ranks, Convention convention) {
  const Index p = z.cols, count = std::min(ranks + extra_vectors, z.rows - 1);
  const LeadingSpan span = leading_span(z, gram, count);
  if (!(span.values[count - 1] > 1e-4 * span.values[0])) return {};
  const View<const float> v = span.vectors.view();

  // The loadings are a = V·y. Further rounds are principal axis iteration, which ends at minres.
  auto y = Matrix<float>::zeros(count, 1);
  y(0, 0) = std::sqrt(common_variance(span.values[0], p));
  Matrix<float> a(p, 1), hv(p, count), vhv(count, count);
  Matrix<double> reduced(count, count);
  double previous = 0;
  for (int round = 0; round < 100; ++round) {
    set_zero(a.view());
    multiply_add(v, y.view(), a.view());
    for (Index j = 0; j < count; ++j) {
      const float *loadings = &a(0, 0), *vector = &v(0, j);
      float* product = &hv(0, j);
      for (Index i = 0; i < p; ++i) product[i] = loadings[i] * loadings[i] * vector[i];
    }
    if (!stays_in_span(span, hv.view(), ranks)) break;
    set_zero(vhv.view());
    multiply_add(v.transposed(), hv.view(), vhv.view());
    copy(vhv.view(), reduced.view());
    for (Index j = 0; j < count; ++j) reduced(j, j) += span.values[j] - 1;
    const Eigenpairs pairs = largest_eigenpairs(reduced.view(), ranks);
    if (convention != Convention::r) return pairs.values;
    const double largest = pairs.values[0];
    if (std::abs(largest - std::exchange(previous, largest)) <= 1e-6 * largest) return pairs.values;
    for (Index j = 0; j < count; ++j) y(j, 0) = pairs.vectors(j, 0) * std::sqrt(largest);
  }
  return {};
}

}  // namespace loadstone
