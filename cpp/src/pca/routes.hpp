// The routes to the largest eigenpairs of A·Aᵀ for a cloud. A route that cannot meet the tolerance,
// or that would cost more than another, returns nothing; `decompose` then tries the next.
#pragma once

#include <cstdint>
#include <optional>

#include "data/cloud.hpp"
#include "linalg/eigenpairs.hpp"
#include "loadstone/pca.hpp"

namespace loadstone {

/// Eigenvalues are within relative·λ, and residuals within relative·λ + absolute·λ₁.
struct Tolerance {
  double relative, absolute;

  static Tolerance of(const Source& source) {
    return source.single_precision() ? Tolerance{1e-4, 1e-6} : Tolerance{1e-9, 1e-13};
  }
};

/// Arithmetic in float32 is used only while λ_k/λ₁ is at least this. It errs by about 3e-7·σ₁,
/// which is within the tolerance of 1e-4·σ_k down to this ratio.
inline constexpr double least_float32_eigenvalue_ratio = 1e-5;

/// Products in float32 that are centred afterwards also err in proportion to the length of the
/// means. Returns the least eigenvalue of A·Aᵀ that this leaves within the tolerance.
double least_eigenvalue_beside_means(const Cloud& cloud);

struct Request {
  Index count = 0;
  /// If this is positive, only the fewest eigenvalues whose sum reaches it are kept.
  double target_sum = 0;
  /// Eigenvalues from this one on are known to be zero.
  Index rank_limit = 0;
  std::uint64_t seed = 0;
  int threads = 0;
  const Vector* column_sd = nullptr;

  /// Counts the leading eigenvalues that are needed to reach `target_sum`.
  Index count_to_target(const Vector& values) const {
    if (target_sum <= 0) return std::ssize(values);
    Index kept = 0;
    // The margin keeps rounding from adding a component when the target is met exactly.
    for (double sum = 0; kept < std::ssize(values) && sum < target_sum * (1 - 1e-12);)
      sum += values[kept++];
    return kept;
  }

  void trim(Eigenpairs& pairs) const { pairs.keep(count_to_target(pairs.values)); }
};

struct Decomposition {
  Eigenpairs pairs;
  Points points;
  Solver solver;
  double residual;  ///< about the largest ‖A·Aᵀv − λv‖
  double noise;     ///< the level below which the route cannot tell an eigenvalue from zero
  Matrix<double> gram = {};  ///< A·Aᵀ, if the route has it and `should_keep_gram`
};

/// This is the remedy for a route that does not fit in memory.
inline constexpr const char* ask_for_less =
    "ask for a small number of components, and leave the choice of solver automatic";

inline bool should_keep_gram(Index order) { return order <= 2048; }

std::optional<Decomposition> by_gram_matrix(const Cloud& cloud, const Request& request);
double gram_route_cost(const Cloud& cloud, const Request& request);

/// Contamination by larger pairs adds at most this fraction of λ₁ to a refined eigenvalue.
inline constexpr double refinement_noise = 1e-23;

/// Given every eigenpair of the cloud's Gram matrix, recomputes those from `first` on. Returns
/// false if that would cost more than `budget`.
bool refine_small_eigenvalues(const Cloud& cloud, Index first, double budget, int threads,
                              Eigenpairs& pairs);

/// `budget` is the cost of the route that would run instead.
std::optional<Decomposition> by_lanczos(const Cloud& cloud, const Request& request, double budget);
double lanczos_route_least_cost(const Cloud& cloud, const Request& request);

Decomposition by_qr(const Cloud& cloud, const Request& request);
double qr_route_cost(const Cloud& cloud);

}  // namespace loadstone
