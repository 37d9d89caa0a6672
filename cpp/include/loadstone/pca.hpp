// Principal component analysis.
#pragma once

#include <cstdint>
#include <vector>

#include "loadstone/correlation.hpp"

namespace loadstone {

/// A solver that cannot meet the documented accuracy hands over to one that can.
enum class Solver {
  automatic,   ///< the cheapest
  covariance,  ///< eigenpairs of the p × p matrix ZᵀZ
  gram,        ///< eigenpairs of the n × n matrix ZZᵀ
  lanczos,     ///< block Lanczos, from products with the data alone
  qr,          ///< a blocked QR factorisation, then the SVD of its triangle
};

struct PcaOptions {
  Preparation preparation = {};
  Index components = 0;       ///< how many to keep; 0 for all
  double variance_share = 0;  ///< if positive, the proportion of variance to explain
  bool scores = true;
  Solver solver = Solver::automatic;
  int threads = 0;  ///< 0 for the CPUs that this process may use
  std::uint64_t seed = 0;
  CorrelationMethod correlation = CorrelationMethod::pearson;  ///< ignored for a matrix
};

/// A squared distance from the centre below this fraction of the variance is rounding error.
inline constexpr double negligible_squared_distance = 1e-26;

struct Pca {
  Vector eigenvalues;           ///< descending; one that is only rounding noise is exactly 0
  Matrix<double> eigenvectors;  ///< p × k
  double total_variance = 0;

  Standardization standardization;
  Vector scale;
  Vector spread;  ///< the standard deviation of each column as analysed
  std::vector<Index> constant_columns;

  /// These are the p × p matrix that was analysed, and the sum of its squared entries. Each is set
  /// only if the solver formed it and it is small. The fit statistics of rotations need them.
  Matrix<double> matrix;
  double sum_of_squares = 0;

  Index rows_used = 0;
  std::vector<Index> kept_rows;  ///< empty unless some are incomplete, or have no weight
  Matrix<double> scores;         ///< rows_used × k
  Matrix<double> distances;      ///< rows_used × 1, from the centre; 0 within rounding of it

  /// A new row's squared residual exceeds a fitted row's by this proportion, because only the
  /// fitted row contributed to the standard deviations. It is computed with the scores.
  double residual_inflation = 0;
  /// The same for 1, 2, …, k components, if it was computed. With all p, the others are NaN.
  Vector residual_inflations;

  Solver solver = Solver::automatic;  ///< the route that gave the answer

  /// This describes `Missing::iterative`, which shrinks each component by 1 − noise/eigenvalue.
  struct Imputation {
    int rounds = 0;
    bool converged = true;
    double noise = 0;
  } imputation;

  /// Pairwise deletion, and correlations other than Pearson's, go through `correlation`. The
  /// fields below are then those of its result.
  bool from_correlations = false;
  bool has_missing = false;
  Matrix<double> pair_counts;
  std::vector<Index> sparse_pairs;
};

/// Computes the components of rows of data. `Scorer(fit.standardization, fit.eigenvectors.view())`
/// scores new rows. Throws InputError.
Pca pca(const Source& data, const PcaOptions& options = {});

/// Computes the components of a covariance or correlation matrix. Throws InputError.
///
/// `observations` (0 if unknown) limits the number of components. The means, if known, are given
/// as the centre's values. The result has no scores.
Pca pca_of_matrix(View<const double> matrix, Index observations, const PcaOptions& options = {});

}  // namespace loadstone
