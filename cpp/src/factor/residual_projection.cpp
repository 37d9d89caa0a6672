#include "factor/residual_projection.hpp"

#include <cmath>
#include <numeric>

#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/small.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

double dot(const double* a, const double* b, Index size) {
  return std::transform_reduce(a, a + size, b, 0.0);
}

/// Returns each lane's sum of squares. The matrix's rows interleave the lanes.
Vector lane_squares(View<const double> a, Index lanes) {
  Vector sums(a.rows);
  kernels::cells(a).add_row_squares(a, sums.data());
  for (Index first = lanes; first < a.rows; first += lanes)
    for (Index i = 0; i < lanes; ++i) sums[i] += sums[first + i];
  sums.resize(lanes);
  return sums;
}

/// Zeroes a matrix without gaps between its columns, and allocates it only if its shape changes.
View<double> cleared(Matrix<double>& matrix, Index rows, Index cols) {
  if (matrix.rows() != rows || matrix.cols() != cols) matrix = Matrix<double>(rows, cols);
  set_zero(matrix.view());
  return matrix.view();
}

/// Returns column c of a matrix whose rows interleave the lanes, with a row for each lane.
View<double> by_lane(Matrix<double>& stacked, Index c, Index lanes) {
  return {&stacked(0, c), lanes, stacked.rows() / lanes, 1, lanes};
}

}  // namespace

ResidualProjection::ResidualProjection(View<const double> loadings, const Vector& uniquenesses,
                                       View<const double> weights)
    : basis_(Matrix<double>::copy_of(loadings)), weights_(weights) {
  const Index p = loadings.rows, k = loadings.cols;
  if (k == 0) return;
  Vector inverse_sd;
  for (double psi : uniquenesses) inverse_sd.push_back(1 / std::sqrt(psi));
  scale_columns(basis_.view().transposed(), inverse_sd);
  orthonormalize(basis_.view());
  score_weights_ = Matrix<double>::copy_of(basis_.view());
  scale_columns(score_weights_.view().transposed(), inverse_sd);
  basis_products_ = Matrix<double>(k * k, p);
  for (Index j = 0; j < p; ++j)
    for (Index c = 0; c < k * k; ++c) basis_products_(c, j) = basis_(j, c % k) * basis_(j, c / k);

  Matrix<double> squared = multiply(basis_.view(), basis_.view().transposed());
  for (Index l = 0; l < p; ++l) {
    squared(l, l) -= 1;
    for (Index j = 0; j < p; ++j) squared(j, l) *= squared(j, l);
    squared(l, l) += 1e-11;  // P∘P is singular when the model is not identified.
  }
  lapack::cholesky(squared.view());
  inverse_ = identity(p);
  lapack::solve_by_cholesky(squared.view(), inverse_.view());
}

void ResidualProjection::Workspace::multiply_by_basis(MatrixBatch& batch) {
  const View<const double> v = projection_.basis_.view();
  const Index lanes = batch.lanes(), k = v.cols;
  multiply_add(batch.stacked(), v, cleared(dv_, lanes * v.rows, k));
  const View<double> vdv = cleared(vdv_, lanes, k * k);
  for (Index c = 0; c < k; ++c)
    multiply_add(by_lane(dv_, c, lanes), v, vdv.col_block({c * k, c * k + k}));
}

/// Finds D·V, VᵀDV, diag(PDP) and u.
void ResidualProjection::Workspace::find_absorbed_part(MatrixBatch& batch) {
  const View<const double> v = projection_.basis_.view();
  const Index lanes = batch.lanes(), p = v.rows;
  multiply_by_basis(batch);
  multiply_add(vdv_.view(), projection_.basis_products_.view(), cleared(diagonal_, lanes, p));
  for (Index j = 0; j < p; ++j) {
    double* __restrict diagonal = &diagonal_(0, j);
    for (Index i = 0; i < lanes; ++i) diagonal[i] += batch(j, j)[i];
    for (Index c = 0; c < v.cols; ++c) {
      const double *dv = &dv_(lanes * j, c), factor = 2 * v(j, c);
      for (Index i = 0; i < lanes; ++i) diagonal[i] -= factor * dv[i];
    }
  }
  multiply_add(diagonal_.view(), projection_.inverse_.view(), cleared(u_, lanes, p));
}

/// With D' = D − diag u and Y = D'V − V·(VᵀD'V)/2, the result is D' − Y·Vᵀ − V·Yᵀ.
void ResidualProjection::Workspace::project_unweighted(MatrixBatch& batch) {
  const View<const double> v = projection_.basis_.view();
  const Index lanes = batch.lanes(), p = v.rows, k = v.cols;
  if (k == 0) return;
  find_absorbed_part(batch);
  for (Index j = 0; j < p; ++j)
    for (Index i = 0; i < lanes; ++i) batch(j, j)[i] -= u_(i, j);
  multiply_by_basis(batch);
  scale_columns(vdv_.view(), Vector(k * k, -0.5));
  for (Index c = 0; c < k; ++c)
    multiply_add(vdv_.view().col_block({c * k, c * k + k}), v.transposed(), by_lane(dv_, c, lanes));
  // The symmetric part of D' − 2·Y·Vᵀ is the result.
  scale_columns(dv_.view(), Vector(k, -2.0));
  multiply_add(dv_.view(), v.transposed(), batch.stacked());
  for (Index l = 0; l < p; ++l) {
    for (Index j = l + 1; j < p; ++j) {
      double* __restrict lower = batch(j, l), * __restrict upper = batch(l, j);
      for (Index i = 0; i < lanes; ++i) lower[i] = upper[i] = (lower[i] + upper[i]) / 2;
    }
  }
}

// With weights, T solves Π(w∘T) = Π(w∘D), where Π(X) = X − E(X) keeps what the model absorbs. That
// system is symmetric and positive, so conjugate gradients solve it, for all the lanes as one.
void ResidualProjection::Workspace::project(MatrixBatch& batch) {
  if (!projection_.is_weighted()) return project_unweighted(batch);
  const View<const double> w = projection_.weights_;
  const Index lanes = batch.lanes(), p = batch.order(), size = lanes * p * p;
  Vector weights, roots;
  for (Index at = 0; at < p * p; ++at)
    roots.push_back(std::sqrt(weights.emplace_back(w(at % p, at / p))));
  MatrixBatch gradient(lanes, p), direction(lanes, p);
  double *left = batch.flat().data, *g = gradient.flat().data, *d = direction.flat().data;
  double previous = HUGE_VAL;
  for (int step = 0; step < 200; ++step) {  // The batch holds D − T.
    copy(batch.flat(), gradient.flat());
    scale_columns(gradient.flat(), weights);
    const double misfit = dot(g, left, size);
    project_unweighted(gradient);
    for (Index at = 0; at < p * p; ++at)
      for (Index i = at * lanes; i < at * lanes + lanes; ++i) g[i] = weights[at] * left[i] - g[i];
    const double norm = dot(g, g, size), kept = norm / std::exchange(previous, norm);
    if (norm <= 1e-9 * misfit) break;
    double curvature = 0;
    for (Index at = 0; at < p * p; ++at) {
      for (Index i = at * lanes; i < at * lanes + lanes; ++i) d[i] = g[i] + kept * d[i];
      curvature += weights[at] * dot(d + at * lanes, d + at * lanes, lanes);
    }
    if (!(curvature > 0)) break;
    for (Index i = 0; i < size; ++i) left[i] -= norm / curvature * d[i];
  }
  scale_columns(batch.flat(), roots);
}

// Without weights, ‖E‖² = ‖D‖² − 2‖DV‖² + ‖VᵀDV‖² − uᵀ·diag(PDP).
Vector ResidualProjection::Workspace::discrepancies(MatrixBatch& batch) {
  const Index lanes = batch.lanes();
  if (projection_.is_weighted()) project(batch);
  Vector sums = lane_squares(batch.stacked(), lanes);
  if (!projection_.is_weighted() && projection_.basis_.cols() > 0) {
    find_absorbed_part(batch);
    const Vector of_dv = lane_squares(dv_.view(), lanes), of_vdv = lane_squares(vdv_.view(), lanes);
    for (Index i = 0; i < lanes; ++i) sums[i] += of_vdv[i] - 2 * of_dv[i];
    for (Index j = 0; j < batch.order(); ++j)
      for (Index i = 0; i < lanes; ++i) sums[i] -= u_(i, j) * diagonal_(i, j);
  }
  for (double& sum : sums) sum /= 2;
  return sums;
}

}  // namespace loadstone
