// Rotations defined by an algorithm, not by a criterion. Each returns the M of L = A·M.
#include "rotation/rotate.hpp"

#include <cmath>
#include <numeric>

#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/small.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

Matrix<double> inverse_cross_product(View<const double> x) {
  Matrix<double> product = multiply(x.transposed(), x), inverse(x.cols, x.cols);
  if (!invert(product.view(), inverse.view()))
    throw InputError(
        "promax needs loadings whose columns are linearly independent; take fewer factors");
  return inverse;
}

}  // namespace

Matrix<double> with_unit_rows(View<const double> loadings) {
  auto scaled = Matrix<double>::aligned(loadings.rows, loadings.cols);
  copy(loadings, scaled.view());
  Vector factors = column_norms(scaled.view().transposed());
  // A row that is only rounding noise must not get the weight of a real one.
  const double noise = 1e-12 * *std::max_element(factors.begin(), factors.end());
  for (double& factor : factors) factor = factor > noise ? 1 / factor : 0;
  scale_columns(scaled.view().transposed(), factors);
  return scaled;
}

LocalOptimum varimax_as_r(View<const double> a) {
  const Criterion criterion = varimax_criterion();
  Matrix<double> gradient(a.rows, a.cols);
  Vector scratch(a.rows + a.cols);
  LocalOptimum result{identity(a.cols)};
  const double squares = inner_product(a, a);
  for (double previous_sum = 0;; ++result.steps) {
    if (before_each_pass) before_each_pass();
    result.value =
        criterion(multiply(a, result.matrix.view()).view(), gradient.view(), scratch.data());
    if (result.converged || result.steps == 1000) return result;
    // T = U·Vᵀ, from the SVD of the gradient of the criterion that is maximised.
    scale_columns(gradient.view(), Vector(a.cols, -1.0));
    const lapack::Svd svd = lapack::svd(multiply(a.transposed(), gradient.view()).view());
    const double sum = std::accumulate(svd.values.begin(), svd.values.end(), 0.0);
    const bool only_noise = sum <= 1e-12 * squares * squares / a.rows;
    if (!only_noise) result.matrix = multiply(svd.u.view(), svd.vt.view());
    result.converged = only_noise || sum < (1 + 1e-5) * previous_sum;
    previous_sum = sum;
  }
}

Matrix<double> promax(View<const double> loadings, double power, PromaxVariant variant) {
  const Matrix<double> normalized = with_unit_rows(loadings);
  const View<const double> x =
      variant == PromaxVariant::both_normalized ? normalized.view() : loadings;
  auto target = Matrix<double>::copy_of(
      variant == PromaxVariant::neither_normalized ? loadings : normalized.view());
  for (Index j = 0; j < x.cols; ++j) {
    // Each column's scale drops out below. Taking it out now keeps U well conditioned.
    double largest = 0;
    for (Index i = 0; i < x.rows; ++i) largest = std::max(largest, std::abs(target(i, j)));
    for (Index i = 0; i < x.rows; ++i)
      target(i, j) = std::copysign(std::pow(std::abs(target(i, j)) / largest, power), target(i, j));
  }
  // U is fitted by least squares, then scaled so that Φ = (UᵀU)⁻¹ has a unit diagonal.
  Matrix<double> u =
      multiply(inverse_cross_product(x).view(), multiply(x.transposed(), target.view()).view());
  const Matrix<double> phi = inverse_cross_product(u.view());
  Vector scales(x.cols);
  for (Index j = 0; j < x.cols; ++j) scales[j] = std::sqrt(phi(j, j));
  scale_columns(u.view(), scales);
  return u;
}

}  // namespace loadstone
