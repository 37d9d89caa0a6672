#include "resampling/one_factor.hpp"

#include <cmath>
#include <vector>

#include "factor/extraction.hpp"
#include "linalg/lapack.hpp"
#include "linalg/symmetric_eigen.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

/// Returns the least-squares loading a, given the others. Past a² = 0.995 the uniqueness is on its
/// bound, and the diagonal's residual counts too: a·(other_squares + a² − 0.995) = product.
template <class T>
T best_loading(T product, T other_squares) {
  constexpr T max_communality = 0.995;
  T a = std::abs(product) / other_squares;
  if (a * a <= max_communality) return product / other_squares;
  a = std::min(a, 1 + std::cbrt(std::abs(product)));  // Newton starts above the root.
  for (int step = 0; step < 8; ++step)
    a -= (a * (other_squares + a * a - max_communality) - std::abs(product)) /
         (other_squares + 3 * a * a - max_communality);
  return std::copysign(a, product);
}

/// With one factor, each loading's least-squares value given the rest is a ratio of two sums.
/// Sweeps of those take a twentieth of the time of `factor_analysis`, which needs eigenvectors at
/// each step and has no float32. Parallel analysis fits thousands of small draws, so that is the
/// reason for a second minres.
template <class T>
void put_minres_communalities(View<T> r) {
  constexpr bool single_precision = std::is_same_v<T, float>;
  constexpr T tolerance = single_precision ? 1e-4 : 1e-11;
  const Index p = r.rows;
  std::vector<T> loadings(p), products(p);  // These are a and (R − I)·a.
  T squares = 0;
  const auto set_loading = [&](Index j, T value) {
    const T change = value - std::exchange(loadings[j], value);
    const T* column = &r(0, j);
    for (Index i = 0; i < p; ++i) products[i] += change * column[i];
    squares += change * (2 * value - change);
    return std::abs(change);
  };

  // The start approximates the first eigenvector, by power iteration from R's longest column.
  Index longest = 0;
  for (Index j = 0; j < p; ++j) {
    r(j, j) = 0;
    for (Index i = 0; i < p; ++i) products[j] += r(i, j) * r(i, j);
    if (products[j] > products[longest]) longest = j;
  }
  T eigenvalue = std::sqrt(products[longest]);
  if (eigenvalue == 0) return;
  std::fill(products.begin(), products.end(), T{});
  set_loading(longest, 1);
  std::vector<T> next(p);
  for (int step = 0; step < 30; ++step) {
    // This is (R + eigenvalue·I)·a. The shift keeps negative eigenvalues from dominating.
    T norm = 0;
    for (Index i = 0; i < p; ++i)
      next[i] = products[i] + eigenvalue * loadings[i], norm += next[i] * next[i];
    const T scale = std::sqrt(eigenvalue / norm);
    for (Index j = 0; j < p; ++j) set_loading(j, scale * next[j]);
  }

  for (int sweep = 0; sweep < (single_precision ? 2000 : 100'000); ++sweep) {
    if (!single_precision && before_each_pass) before_each_pass();
    T largest_change = 0;
    for (Index j = 0; j < p; ++j) {
      const T other_squares = squares - loadings[j] * loadings[j];
      if (other_squares > 0)
        largest_change =
            std::max(largest_change, set_loading(j, best_loading(products[j], other_squares)));
    }
    if (largest_change <= tolerance) break;
  }
  for (Index j = 0; j < p; ++j) r(j, j) = loadings[j] * loadings[j];
}

}  // namespace

template <class T>
void put_one_factor_communalities(View<T> r, Convention convention) {
  if (convention == Convention::r) return put_minres_communalities(r);
  auto work = Matrix<double>::copy_of(r);
  const Eigenpairs first = symmetric_eigen(work.view(), 1, 0, 1);
  const double variance = common_variance(first.values[0], r.rows);
  copy(r, work.view());
  const Vector psi = lapack::cholesky(work.view()) ? one_minus_smc(work) : Vector(r.rows);
  for (Index j = 0; j < r.rows; ++j) {
    r(j, j) = static_cast<T>(std::min(variance * std::pow(first.vectors(j, 0), 2), 1 - psi[j]));
  }
}

template void put_one_factor_communalities(View<float>, Convention);
template void put_one_factor_communalities(View<double>, Convention);

}  // namespace loadstone
