#include "linalg/krylov_basis.hpp"

#include "linalg/eigenvalues.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

KrylovBasis::KrylovBasis(View<const double> deflated, View<const double> start, Index capacity,
                         Random& random, int threads)
    : n_deflated_(deflated.cols),
      width_(start.cols),
      vectors_(Matrix<double>::aligned(deflated.rows, deflated.cols + capacity + start.cols)),
      projection_(Matrix<double>::zeros(capacity, capacity)),
      product_(Matrix<double>::aligned(deflated.rows, start.cols)),
      random_(random),
      threads_(threads) {
  copy(deflated, vectors_.view().col_block({0, n_deflated_}));
  copy(start, next_block());
  orthonormalize_next_block();
}

/// Subtracts the block's projection on every earlier vector, and returns the coefficients.
Matrix<double> KrylovBasis::project_out_basis(View<double> block) const {
  const View<const double> earlier = vectors_.view().col_block({0, n_deflated_ + size_});
  // A long basis is read from memory, which a few vectors do not hide.
  const double work = (30 + 2.0 * block.cols) * earlier.rows * earlier.cols;
  const int workers = workers_for(work, 1 + block.rows / 4096, threads_);
  std::vector<Matrix<double>> parts(workers);
  parallel_for(workers, [&](int worker) {
    const Range rows = share(block.rows, worker, workers);
    parts[worker] = multiply(earlier.row_block(rows).transposed(), block.row_block(rows));
  });
  Matrix<double> coefficients = std::move(parts[0]);
  for (int worker = 1; worker < workers; ++worker) add(parts[worker].view(), coefficients.view());
  parallel_for(workers, [&](int worker) {
    const Range rows = share(block.rows, worker, workers);
    multiply_subtract(earlier.row_block(rows), coefficients.view(), block.row_block(rows));
  });
  return coefficients;
}

void KrylovBasis::orthonormalize_next_block() {
  const View<double> block = next_block();
  orthonormalize(block);
  // A unit vector that keeps most of its norm through a projection is orthogonal to working
  // precision. If it loses all, the Krylov space is invariant, and a random vector replaces it.
  for (bool orthogonal = false; !orthogonal;) {
    project_out_basis(block);
    const Vector norms = orthonormalize(block);
    orthogonal = true;
    for (Index j = 0; j < width_; ++j) {
      if (norms[j] < 0.7) orthogonal = false;
      if (norms[j] < 1e-8) fill_uniform(block.col_block({j, j + 1}), random_);
    }
  }
}

void KrylovBasis::grow(SymmetricOperator& op) {
  op.apply(next_block(), product_.view());
  size_ += width_;
  const Matrix<double> coefficients = project_out_basis(product_.view());
  copy(coefficients.view().row_block({n_deflated_, n_deflated_ + size_}).transposed(),
       projection_.view().block({size_ - width_, size_}, {0, size_}));
  copy(product_.view(), next_block());
  orthonormalize_next_block();
  coupling_ = multiply(next_block().transposed(), product_.view());
}

RitzPairs KrylovBasis::ritz_pairs() const {
  auto t = Matrix<double>::copy_of(projection_.view().block({0, size_}, {0, size_}));
  RitzPairs ritz{largest_eigenpairs(t.view(), size_), {}};
  const View<const double> last_rows = ritz.pairs.vectors.view().row_block({size_ - width_, size_});
  ritz.residuals = column_norms(multiply(coupling_.view(), last_rows).view());
  return ritz;
}

Matrix<double> KrylovBasis::ritz_vectors(const RitzPairs& ritz, Index count) const {
  return multiply(vectors_.view().col_block({n_deflated_, n_deflated_ + size_}),
                  ritz.pairs.vectors.view().col_block({0, count}));
}

void KrylovBasis::restart(const RitzPairs& ritz, Index keep) {
  const View<double> q = vectors_.view().col_block({n_deflated_, n_deflated_ + size_});
  const View<const double> s = ritz.pairs.vectors.view().col_block({0, keep});
  for_each_piece({0, q.rows}, 480, [&](Range rows) {  // Blocks of rows allow Q·S in place.
    copy(multiply(q.row_block(rows), s).view(), q.block(rows, {0, keep}));
  });
  const View<const double> next = next_block();
  size_ = keep;
  copy(next, next_block());
  set_zero(projection_.view());
  for (Index j = 0; j < keep; ++j) projection_(j, j) = ritz.pairs.values[j];
}

}  // namespace loadstone
