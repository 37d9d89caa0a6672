#include "linalg/orthonormalize.hpp"

#include <cmath>

#include "kernels/kernels.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

/// Whether the columns are far from dependent: with unit columns, every row of AᵀA − I sums to
/// under ½ in magnitude, which by Gershgorin's theorem keeps its condition number under 3.
bool well_conditioned(View<const double> gram) {
  for (Index j = 0; j < gram.cols; ++j) {
    double cosines = 0;
    for (Index i = 0; i < gram.rows; ++i)
      if (i != j) cosines += std::abs(gram(i, j)) / std::sqrt(gram(i, i) * gram(j, j));
    if (!(cosines < 0.5 && std::isnormal(gram(j, j)))) return false;
  }
  return true;
}

/// Whether each column has a large enough part orthogonal to the earlier ones for R to be accurate.
bool has_safe_pivots(View<const double> r) {
  const Vector norms = column_norms(r);
  for (Index j = 0; j < r.cols; ++j)
    if (!(r(j, j) > 1e-3 * norms[j] && r(j, j) > 1e-140)) return false;
  return true;
}

}  // namespace

Vector column_norms(View<const double> a) {
  Vector norms(a.cols);
  kernels::cells(a).add_row_squares(a.transposed(), norms.data());
  for (double& norm : norms) norm = std::sqrt(norm);
  return norms;
}

Vector orthonormalize(View<double> a) {
  // Cholesky QR takes AᵀA = RᵀR and Q = A·R⁻¹, several times faster than Householder QR. It is
  // accurate for well-conditioned columns, and a first round usually makes them so.
  Vector lengths(a.cols, 1.0);
  for (int round = 0; round < 2; ++round) {
    auto r = Matrix<double>::zeros(a.cols, a.cols);
    add_outer_square(a.transposed(), r.view());
    mirror_lower_triangle(r.view());
    const bool is_final = well_conditioned(r.view());
    if (!lapack::cholesky(r.view()) || !has_safe_pivots(r.view())) break;
    for (Index j = 0; j < a.cols; ++j) lengths[j] *= r(j, j);
    lapack::invert_triangle(r.view());
    for_each_piece({0, a.rows}, 480, [&](Range rows) {
      copy(multiply(a.row_block(rows), r.view()).view(), a.row_block(rows));
    });
    if (is_final) return lengths;
  }
  const Vector r_diagonal = lapack::householder_q(a);
  for (Index j = 0; j < a.cols; ++j) lengths[j] *= r_diagonal[j];
  return lengths;
}

void orthonormalize_from(Index first, View<double> a, int threads) {
  const View<double> earlier = a.col_block({0, first}), rest = a.col_block({first, a.cols});
  const int workers = workers_for(4.0 * a.rows * first * rest.cols, rest.cols, threads);
  // A column that loses much of its norm needs another round to be orthogonal to working precision.
  for (int round = 0; round < 3; ++round) {
    const Vector before = column_norms(rest);
    parallel_for(workers, [&](int worker) {
      const View<double> part = rest.col_block(share(rest.cols, worker, workers));
      multiply_subtract(earlier, multiply(earlier.transposed(), part).view(), part);
    });
    const Vector after = orthonormalize(rest);
    const auto keeps_norm = [](double norm, double old_norm) { return norm >= 0.5 * old_norm; };
    if (first == 0 || std::ranges::equal(after, before, keeps_norm)) return;
  }
}

}  // namespace loadstone
