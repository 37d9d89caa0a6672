// An orthonormal basis Q of a block Krylov space of an operator M, and its projection T = QᵀMQ.
#pragma once

#include "linalg/eigenpairs.hpp"
#include "linalg/operator.hpp"
#include "linalg/random.hpp"

namespace loadstone {

/// Eigenpairs (θ, s) of T, each with the residual ‖M·Qs − θ·Qs‖.
struct RitzPairs {
  Eigenpairs pairs;
  Vector residuals;
};

class KrylovBasis {
 public:
  /// Starts from the block `start`. The basis stays orthogonal to the columns of `deflated`.
  KrylovBasis(View<const double> deflated, View<const double> start, Index capacity, Random& random,
              int threads = 1);

  Index size() const { return size_; }
  bool full() const { return size_ + width_ > projection_.rows(); }

  /// Adds one block, at the cost of one product with the operator.
  void grow(SymmetricOperator& op);

  RitzPairs ritz_pairs() const;

  Matrix<double> ritz_vectors(const RitzPairs& ritz, Index count) const;

  /// Shrinks the basis to its leading Ritz vectors: a thick restart.
  void restart(const RitzPairs& ritz, Index keep);

 private:
  View<double> next_block() { return vectors_.view().col_block(next_columns()); }
  Range next_columns() const { return {n_deflated_ + size_, n_deflated_ + size_ + width_}; }
  Matrix<double> project_out_basis(View<double> block) const;
  void orthonormalize_next_block();

  Index n_deflated_, width_, size_ = 0;  // `width_` is the number of vectors in a block.
  Matrix<double> vectors_;     // the deflated vectors, then Q, then the block that comes next
  Matrix<double> projection_;  // the lower triangle of T
  Matrix<double> product_;
  Matrix<double> coupling_;  // B, in M·Q = Q·T + (next block)·B·(last block's rows of I)
  Random& random_;
  int threads_;
};

}  // namespace loadstone
