// Bisection and inverse iteration cost O(n) for each pair, and vectorise. They cannot separate
// nearly equal eigenvalues: the residuals show that, and LAPACK then takes over.
#include "linalg/tridiagonal.hpp"

#include <cmath>
#include <limits>

#include "kernels/kernels.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// Eigenvalues are found this many at a time, with a check for interrupts in between.
constexpr Index ranks_per_check = 192;

kernels::Bands bands_of(const Tridiagonal& t) {
  const Vector &d = t.diagonal, &e = t.off_diagonal;
  double bound = 0;  // Gershgorin's theorem bounds the norm.
  for (Index i = 0; i < t.order(); ++i)
    bound = std::max(bound, std::abs(d[i]) + std::abs(e[i]) + std::abs(e[i + 1]));
  return {t.order(), d.data(), e.data(), bound};
}

/// Orthogonalises each eigenvector against the earlier ones, except where the residuals r prove it
/// orthogonal by |z_iᵀ·z_j| ≤ (r_i + r_j)/(λ_i − λ_j). Returns false if eigenvalues are too close.
bool orthogonalize_neighbours(Eigenpairs& pairs, const Vector& residuals) {
  const View<double> z = pairs.vectors.view();
  const double tolerance = std::min(16 * epsilon * z.rows, 1e-11);
  const double largest_residual = *std::max_element(residuals.begin(), residuals.end());
  Vector overlaps(z.cols);
  for (Index j = 1; j < z.cols; ++j) {
    Index first = j;
    for (Index i = j - 1; i >= 0; --i) {
      const double gap = pairs.values[i] - pairs.values[j], r_sum = residuals[i] + residuals[j];
      if (!(r_sum < 1e-3 * gap)) return false;
      if (r_sum > tolerance * gap) first = i;
      if (2 * largest_residual < tolerance * gap) break;
    }
    if (first == j) continue;
    const View<double> earlier = z.col_block({first, j}), vector = z.col_block({j, j + 1});
    const View<double> overlap{overlaps.data(), earlier.cols, 1, 1, earlier.cols};
    set_zero(overlap);
    multiply_add(earlier.transposed(), vector, overlap);
    double removed = 0;
    for (Index i = 0; i < earlier.cols; ++i)
      removed += overlaps[i] * overlaps[i], overlaps[i] = -overlaps[i];
    multiply_add(earlier, overlap, vector);
    if (removed > epsilon) scale_columns(vector, Vector{1 / column_norms(vector)[0]});
  }
  return true;
}

}  // namespace

void largest_eigenvalues(const Tridiagonal& t, int bits, Vector& values) {
  const kernels::Bands bands = bands_of(t);
  for_each_piece({0, std::ssize(values)}, ranks_per_check, [&](Range ranks) {
    kernels::active().bisect(bands, ranks, bits, values.data());
    check_interrupt_after(700.0 * t.order() * ranks.size());
  });
}

Eigenpairs largest_eigenpairs(const Tridiagonal& t, Index count, int threads) {
  const kernels::Bands bands = bands_of(t);
  Eigenpairs pairs{Vector(count), Matrix<double>(t.order(), count)};
  Vector bisected(count), residuals(count);
  const int workers = workers_for(700.0 * t.order() * count, count / 8, threads);
  parallel_for(workers, [&](int worker) {
    Matrix<double> work(16, t.order());
    for_each_piece(share(count, worker, workers), ranks_per_check, [&](Range ranks) {
      kernels::active().bisect(bands, ranks, std::numeric_limits<double>::digits, bisected.data());
      std::copy_n(&bisected[ranks.begin], ranks.size(), &pairs.values[ranks.begin]);
      kernels::active().eigenvectors(bands, ranks, pairs.values.data(), pairs.vectors.view(),
                                     residuals.data(), work.view().data);
      check_interrupt_after(700.0 * t.order() * ranks.size());
    });
  });
  // From exactly between two tied eigenvalues, the iteration can go to a third.
  const double rounding = 16 * epsilon * bands.norm_bound;
  bool converged = true;
  for (Index j = 0; j < count; ++j)
    converged &= residuals[j] < rounding + 1e-13 * std::abs(pairs.values[j]) &&
                 std::abs(pairs.values[j] - bisected[j]) < rounding;
  if (converged && orthogonalize_neighbours(pairs, residuals)) return pairs;
  pairs = {};
  const ThreadedBlas threaded(std::pow(t.order(), 3), threads);
  return lapack::tridiagonal_eigenpairs(t.diagonal,
                                        {t.off_diagonal.begin() + 1, t.off_diagonal.end()}, count);
}

}  // namespace loadstone
