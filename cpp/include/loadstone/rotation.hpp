// Rotation of loadings towards simple structure.
#pragma once

#include <cstdint>

#include "loadstone/matrix.hpp"

namespace loadstone {

enum class RotationMethod {
  varimax,
  promax,             ///< `parameter` is the power, above 1
  crawford_ferguson,  ///< `parameter` is κ, from 0 to 1
  oblimin,            ///< `parameter` is γ
  geomin,             ///< `parameter` is ε, above 0
  bifactor,
  target,
};

/// Promax regresses a power of the varimax loadings on them. Programs differ in which of the two
/// sides has its rows scaled to unit length.
enum class PromaxVariant { neither_normalized, both_normalized, power_normalized };

struct RotationOptions {
  RotationMethod method = RotationMethod::varimax;
  double parameter = 0;
  bool orthogonal = true;          ///< varimax always is, and promax never
  bool normalize = true;           ///< Kaiser normalisation: rotate rows of unit length
  int starts = 10;                 ///< the identity, then random ones
  View<const double> target = {};  ///< p × k; NaN leaves a cell free

  PromaxVariant promax_variant = PromaxVariant::neither_normalized;
  bool varimax_as_r = false;     ///< R's algorithm, with its early stop
  bool sort_by_pattern = false;  ///< by Σ L², as psych's `principal` does, not by diag(ΦLᵀL)

  std::uint64_t seed = 0;
  int threads = 0;  ///< 0 for the CPUs that this process may use; the result is the same for any

  /// As in SPSS, an oblique rotation is not sorted. Promax then has the order of its varimax.
  bool unsorted_oblique = false;
};

/// Returns a method's default options. Varimax and promax are normalised; varimax and bifactor are
/// orthogonal; promax's power is 4, and geomin's ε 0.01.
constexpr RotationOptions usual_rotation(RotationMethod method) {
  using enum RotationMethod;
  return {.method = method,
          .parameter = method == promax   ? 4
                       : method == geomin ? 0.01
                                          : 0,
          .orthogonal = method == varimax || method == bifactor,
          .normalize = method == varimax || method == promax};
}

/// Factors are sorted by the variance that they explain, and reflected to positive sums. A
/// bifactor's general factor stays first, and a target's order is kept. So is the sign of each
/// factor for which the target has a value other than 0.
struct Rotation {
  Matrix<double> loadings;  ///< L = A·matrix
  Matrix<double> matrix;
  Matrix<double> factor_correlations;  ///< Φ
  double criterion = 0;                ///< the value minimised; for varimax and promax, maximised
  bool converged = true;
  int starts_at_best = 1;
};

/// Rotates p × k loadings A, and keeps the best of the starts. Throws InputError.
Rotation rotate(View<const double> loadings, const RotationOptions& options = {});

}  // namespace loadstone
