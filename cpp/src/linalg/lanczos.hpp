// The largest eigenpairs of a symmetric operator, by thick-restart block Lanczos.
#pragma once

#include <cstdint>
#include <optional>

#include "linalg/eigenpairs.hpp"
#include "linalg/operator.hpp"

namespace loadstone {

struct LanczosOptions {
  /// Residuals end below relative·λ + rounding·λ₁, where λ is the least wanted eigenvalue.
  double relative = 0;
  double rounding = 0;

  /// Eigenvalues below resolution·λ₁ drown in the rounding errors of the large ones. They are
  /// found again with those deflated, which helps if the operator is a product of factors A·Aᵀ.
  double resolution = 0;

  /// Eigenvalues below noise·λ₁ are not worth telling apart.
  double noise = 0;

  /// The cost of the caller's other way to the answer. Lanczos gives up if it will cost more.
  double budget = 0;

  std::uint64_t seed = 0;

  /// √diag(M), if it is known. Start vectors of these sizes keep a tiny entry of an eigenvector
  /// right in its own digits; others leave as much of themselves in it as the residual allows.
  const Vector* entry_sizes = nullptr;
};

/// Whether an operator of this size has room for the basis that `count` eigenpairs need.
bool lanczos_fits(Index size, Index count);

/// The bytes that the basis takes.
double lanczos_bytes(Index size, Index count);

/// The cost when the wanted eigenvalues stand clear of the rest.
double lanczos_least_cost(const SymmetricOperator& op, Index count, const LanczosOptions& options);

/// The `count` algebraically largest eigenpairs, with their multiplicity; nothing if over budget.
std::optional<Eigenpairs> lanczos(SymmetricOperator& op, Index count,
                                  const LanczosOptions& options);

}  // namespace loadstone
