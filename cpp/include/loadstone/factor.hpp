// Exploratory factor analysis: the unrotated loadings A in R ≈ A·Aᵀ + Ψ.
#pragma once

#include <cstdint>
#include <vector>

#include "loadstone/matrix.hpp"
#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

enum class Extraction { minres, maximum_likelihood, principal_axis };

/// This names the program whose stopping rule principal axis uses; `none` runs to convergence.
enum class Convention { none, r, spss };

/// This is the default lower bound on a uniqueness, as in R.
inline constexpr double least_uniqueness = 0.005;

struct FactorOptions {
  Index factors = 1;
  Extraction extraction = Extraction::minres;
  Convention convention = Convention::none;
  std::uint64_t seed = 0;
  int threads = 0;                             ///< 0 for the CPUs that this process may use
  double uniqueness_floor = least_uniqueness;  ///< for minres and maximum likelihood
  int max_iterations =
      0;  ///< of the extraction; 0 for the method's, or the convention's, own limit
  /// These are the sample sizes of a matrix's entries, or empty. Unless there is a convention, a
  /// pair has the weight min(1, count / (0.8 × the largest count)). `fa` of rows uses the rows'
  /// own.
  View<const double> pair_counts = {};
};

struct Factors {
  Matrix<double> loadings;  ///< p × k, sorted and reflected
  bool converged = false;
  std::vector<Index> heywood;  ///< variables whose uniqueness is on its lower bound, or negative

  // Only the fit of a matrix sets these fields.
  Matrix<double> smoothed;       ///< the positive definite stand-in for an indefinite R
  std::vector<Index> dependent;  ///< the linearly dependent variables, if R is singular
  Matrix<double> solved;         ///< R⁻¹·A, if R is positive definite

  // Only the fit of rows sets these fields.
  Standardization standardization;
  Index rows_used = 0;
  Matrix<double> multiplied;  ///< R·A
  double sum_of_squares = 0;  ///< Σ r_ij², over all of R

  /// If pairs have unequal weights w, this is w∘R + (1 − w)∘A·Aᵀ. It then takes the place of R in
  /// `smoothed`, `dependent` and `solved`.
  Matrix<double> blended;
};

/// Extracts factors from a correlation matrix, which needs both triangles. Throws InputError.
Factors factor_analysis(View<const double> correlations, const FactorOptions& options = {});

/// Extracts factors from the rows' Pearson correlations without forming a p × p matrix, which suits
/// data with more variables than observations. Throws InputError.
Factors factor_analysis(const Source& data, Missing missing, const FactorOptions& options = {});

/// Returns F = tr(Σ⁻¹R) − ln|Σ⁻¹R| − p, where Σ is A·Aᵀ with ones on its diagonal. The result is
/// NaN unless Σ and R are positive definite.
double likelihood_discrepancy(View<const double> correlations, View<const double> loadings);

}  // namespace loadstone
