#include "linalg/krylov_basis.hpp"

#include <cmath>

#include "linalg/eigenvalues.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

KrylovBasis::KrylovBasis(View<const double> deflated, View<const double> start, Index capacity,
                         Random& random)
    : deflated_(deflated.cols),
      block_(start.cols),
      vectors_(Matrix<double>::aligned(deflated.rows, deflated.cols + capacity + start.cols)),
      projection_(Matrix<double>::zeros(capacity, capacity)),
      product_(Matrix<double>::aligned(deflated.rows, start.cols)),
      random_(random) {
  copy(deflated, vectors_.view().col_block({0, deflated_}));
  copy(start, next_block());
  orthonormalize_next_block();
}

/// Subtracts the block's projection on every earlier vector, and returns the coefficients.
Matrix<double> KrylovBasis::remove_known_directions(View<double> block) const {
  const View<const double> known = vectors_.view().col_block({0, deflated_ + size_});
  Matrix<double> coefficients = multiply(known.transposed(), block);
  multiply_subtract(known, coefficients.view(), block);
  return coefficients;
}

void KrylovBasis::orthonormalize_next_block() {
  const View<double> block = next_block();
  orthonormalize(block);
  // A unit vector that keeps most of its length through a projection is orthogonal to rounding.
  // One that loses it all shows that the Krylov space has run out, and a random one takes over.
  for (bool settled = false; !settled;) {
    remove_known_directions(block);
    const Vector lengths = orthonormalize(block);
    settled = true;
    for (Index j = 0; j < block_; ++j) {
      if (lengths[j] < 0.7) settled = false;
      if (lengths[j] < 1e-8) fill_uniform(block.col_block({j, j + 1}), random_);
    }
  }
}

void KrylovBasis::grow(SymmetricOperator& op) {
  op.apply(next_block(), product_.view());
  size_ += block_;
  const Matrix<double> coefficients = remove_known_directions(product_.view());
  copy(coefficients.view().row_block({deflated_, deflated_ + size_}).transposed(),
       projection_.view().block({size_ - block_, size_}, {0, size_}));
  copy(product_.view(), next_block());
  orthonormalize_next_block();
  coupling_ = multiply(next_block().transposed(), product_.view());
}

RitzPairs KrylovBasis::ritz_pairs() const {
  auto t = Matrix<double>::copy_of(projection_.view().block({0, size_}, {0, size_}));
  RitzPairs ritz{largest_eigenpairs(t.view(), size_), {}};
  const View<const double> last_rows = ritz.pairs.vectors.view().row_block({size_ - block_, size_});
  ritz.residuals = column_norms(multiply(coupling_.view(), last_rows).view());
  return ritz;
}

Matrix<double> KrylovBasis::ritz_vectors(const RitzPairs& ritz, Index count) const {
  return multiply(vectors_.view().col_block({deflated_, deflated_ + size_}),
                  ritz.pairs.vectors.view().col_block({0, count}));
}

void KrylovBasis::restart(const RitzPairs& ritz, Index keep) {
  const View<double> q = vectors_.view().col_block({deflated_, deflated_ + size_});
  const View<const double> s = ritz.pairs.vectors.view().col_block({0, keep});
  for_each_piece({0, q.rows}, 480, [&](Range rows) {  // in place, a band at a time
    copy(multiply(q.row_block(rows), s).view(), q.block(rows, {0, keep}));
  });
  const View<const double> next = next_block();
  size_ = keep;
  copy(next, next_block());
  set_zero(projection_.view());
  for (Index j = 0; j < keep; ++j) projection_(j, j) = ritz.pairs.values[j];
}

}  // namespace loadstone
