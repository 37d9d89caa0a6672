// Principal component analysis.
#pragma once

#include <cstdint>
#include <vector>

#include "loadstone/correlation.hpp"

namespace loadstone {

/// A route to the components. Every route keeps the accuracy promise, or hands over to one that
/// can.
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
  double variance_share = 0;  ///< if positive, keep the fewest that explain this share
  bool scores = true;
  Solver solver = Solver::automatic;
  int threads = 0;  ///< 0 for the CPUs that this process may use
  std::uint64_t seed = 0;
  CorrelationMethod correlation = CorrelationMethod::pearson;  ///< for rows
};

/// A squared distance from the centre is rounding error if it is below this share of the variance.
inline constexpr double negligible_squared_distance = 1e-26;

struct Pca {
  Vector eigenvalues;           ///< descending; one that is only rounding noise is exactly 0
  Matrix<double> eigenvectors;  ///< p × k
  double total_variance = 0;

  Standardization standardization;
  Vector scale;
  Vector spread;  ///< the standard deviation of each column as analysed
  std::vector<Index> constant_columns;

  /// The p × p matrix that was analysed, and the sum of its entries' squares: each if the route
  /// came by it and it is not large. The fit statistics of rotated components need them.
  Matrix<double> matrix;
  double sum_of_squares = 0;

  Index rows_used = 0;
  std::vector<Index> kept_rows;  ///< empty unless some are incomplete, or have no weight
  Matrix<double> scores;         ///< rows_used × k
  Matrix<double> distances;      ///< rows_used × 1, from the centre; 0 within rounding of it

  /// The share by which a new row's squared residual passes a fitted row's, because only that had
  /// a part in the standard deviations. It is found with the scores.
  double residual_inflation = 0;

  Solver solver = Solver::automatic;  ///< the route that gave the answer

  /// Under `Missing::iterative`. A component fills cells by the share 1 − noise/eigenvalue.
  struct Imputation {
    int rounds = 0;
    bool converged = true;
    double noise = 0;
  } imputation;

  /// Pairwise deletion, and correlations other than Pearson's, go through `correlation`. The two
  /// fields below are then those of its result.
  bool from_correlations = false;
  bool has_missing = false;
  Matrix<double> pair_counts;
};

/// The components of rows of data. `Scorer(fit.standardization, fit.eigenvectors.view())` scores
/// new rows. Throws InputError.
Pca pca(const Source& data, const PcaOptions& options = {});

/// The components of a symmetric covariance or correlation matrix. Throws InputError.
///
/// `observations` (0 if unknown) limits the number of components. The means, if known, are given
/// as the centre's values. The result has no scores.
Pca pca_of_matrix(View<const double> matrix, Index observations, const PcaOptions& options = {});

}  // namespace loadstone
