// The largest eigenpairs of a symmetric operator, by thick-restart block Lanczos.
#pragma once

#include <cstdint>
#include <optional>

#include "linalg/eigenpairs.hpp"
#include "linalg/operator.hpp"

namespace loadstone {

struct LanczosOptions {
  /// The residual tolerance is relative·λ + rounding·λ₁, for the smallest requested eigenvalue λ.
  double relative = 0;
  double rounding = 0;

  /// Eigenvalues below resolution·λ₁ are lost in the rounding errors of the large ones. They are
  /// recomputed with those deflated, which helps if the operator is a product of factors A·Aᵀ.
  double resolution = 0;

  /// Eigenvalues below noise·λ₁ need not be told apart.
  double noise = 0;

  /// Lanczos gives up if it expects to cost more than this, the cost of the caller's alternative.
  double budget = 0;

  std::uint64_t seed = 0;

  /// √diag(M), if it is known. Start vectors scaled by it give a tiny entry of an eigenvector a
  /// small relative error; unscaled ones leave an absolute error as large as the residual allows.
  const Vector* entry_sizes = nullptr;

  /// For the orthogonalisation. The operator has its own.
  int threads = 1;
};

/// Whether an operator of this size has room for the basis that `count` eigenpairs need.
bool lanczos_fits(Index size, Index count);

double lanczos_bytes(Index size, Index count);

/// Returns the best-case cost, for requested eigenvalues that are well separated from the rest.
double lanczos_least_cost(const SymmetricOperator& op, Index count, const LanczosOptions& options);

/// Returns the `count` algebraically largest eigenpairs, with multiplicity; nothing if over budget.
std::optional<Eigenpairs> lanczos(SymmetricOperator& op, Index count,
                                  const LanczosOptions& options);

}  // namespace loadstone
