// Exploratory factor analysis: the unrotated loadings A in R ≈ A·Aᵀ + Ψ.
#pragma once

#include <cstdint>
#include <vector>

#include "loadstone/matrix.hpp"
#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

enum class Extraction { minres, maximum_likelihood, principal_axis };

/// Whose stopping rule principal axis takes. Without one it runs to convergence.
enum class Convention { none, r, spss };

/// The least share of its variance that a variable keeps to itself, as in R.
inline constexpr double least_uniqueness = 0.005;

struct FactorOptions {
  Index factors = 1;
  Extraction extraction = Extraction::minres;
  Convention convention = Convention::none;
  std::uint64_t seed = 0;
  int threads = 0;                             ///< 0 for the CPUs that this process may use
  double uniqueness_floor = least_uniqueness;  ///< for minres and maximum likelihood
};

struct Factors {
  Matrix<double> loadings;  ///< p × k, sorted and reflected
  bool converged = false;
  std::vector<Index> heywood;  ///< variables whose uniqueness is on its lower bound, or negative

  // From a matrix.
  Matrix<double> smoothed;       ///< what was analysed in place of an indefinite matrix
  std::vector<Index> dependent;  ///< the variables that make it singular
  Matrix<double> solved;         ///< R⁻¹·A, if R is positive definite

  // From rows.
  Standardization standardization;
  Index rows_used = 0;
  Matrix<double> multiplied;  ///< R·A
  double sum_of_squares = 0;  ///< of all of R's entries
};

/// From a correlation matrix, with both its triangles. Throws InputError.
Factors factor_analysis(View<const double> correlations, const FactorOptions& options = {});

/// From rows, by Pearson's correlations, with nothing p × p: for more variables than rows.
/// Throws InputError.
Factors factor_analysis(const Source& data, Missing missing, const FactorOptions& options = {});

/// F = tr(Σ⁻¹R) − ln|Σ⁻¹R| − p, where Σ is A·Aᵀ with ones on its diagonal. NaN unless Σ and R are
/// positive definite.
double likelihood_discrepancy(View<const double> correlations, View<const double> loadings);

}  // namespace loadstone
