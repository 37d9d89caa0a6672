// A reduced correlation matrix has the uniquenesses removed. This finds its leading eigenpairs.
#pragma once

#include <functional>

#include "linalg/eigenpairs.hpp"
#include "linalg/operator.hpp"
#include "linalg/random.hpp"

namespace loadstone {

/// These are the two ways to remove the uniquenesses Ψ from R.
enum class Reduction {
  subtracted,  ///< R − Ψ, for least squares
  divided,     ///< Ψ^−½·R·Ψ^−½, for maximum likelihood
};

/// Each call of `at` starts from the eigenvectors of the previous call.
class ReducedSpectrum {
 public:
  /// `matrix` is R itself, or empty if only the operator is known.
  ReducedSpectrum(SymmetricOperator& correlations, View<const double> matrix, Index factors,
                  std::uint64_t seed);

  Index size() const { return correlations_.size(); }
  Index factors() const { return factors_; }

  /// Says whether the eigenpairs are accurate to rounding, whatever the tolerance.
  bool exact() const { return direct_; }

  /// If this is set, a search keeps to the minimum that is nearest its start.
  bool single_start = false;

  /// If this is set, it replaces the iteration for `Reduction::divided`.
  std::function<Eigenpairs(const Vector& uniquenesses)> direct_scaled_eigenpairs;

  /// Returns at least `factors` eigenpairs, whose span is accurate to about `tolerance` radians.
  const Eigenpairs& at(const Vector& uniquenesses, Reduction reduction, double tolerance);

 private:
  SymmetricOperator& correlations_;
  View<const double> matrix_;
  Index factors_;
  bool direct_;
  Random random_;
  Eigenpairs pairs_;
  Vector previous_uniquenesses_;  // These belong to `pairs_`, for `Reduction::divided`.
};

}  // namespace loadstone
