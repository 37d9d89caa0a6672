// The draws of parallel analysis, the bootstrap, and the null distribution of a factor model's fit.
//
// Each draw has a random stream of its own, so results are bit for bit the same on any number of
// threads.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "loadstone/correlation.hpp"
#include "loadstone/factor.hpp"
#include "loadstone/pca.hpp"
#include "loadstone/rotation.hpp"

namespace loadstone {

struct Draws {
  Index count = 1000;
  std::uint64_t seed = 0;
  int threads = 0;  ///< 0 for the CPUs that this process may use
  /// The caller's thread calls this about twenty times a second, with the number of draws done.
  /// An exception from it stops the workers and reaches the caller.
  std::function<void(Index)> progress = {};
};

/// A design states what the simulated data has in common with the real data.
struct Design {
  Index rows = 0;
  Index cols = 0;
  CorrelationMethod method = CorrelationMethod::pearson;
  Missing missing = Missing::pairwise;  ///< or `mean`
  std::vector<Vector> thresholds = {};  ///< as `correlation` gives them
  /// This is the real data, column-major, with NaN for missing values. It may be empty if the data
  /// is complete and is not permuted.
  View<const double> cells = {};
};

enum class RetentionModel {
  components,  ///< eigenvalues of the matrix
  factors,     ///< eigenvalues of R with one factor's communalities on its diagonal
};

struct NullOptions {
  RetentionModel model = RetentionModel::components;
  bool permute = false;  ///< shuffle each column, in place of drawing normal numbers
  Vector spread = {};    ///< each column's standard deviation in every draw; empty for 1
  Index ranks = 0;       ///< how many eigenvalues to keep
  /// The one factor has equal uniquenesses, or under `r` is fitted by minres, as psych's is.
  Convention convention = Convention::none;
};

/// Returns the largest eigenvalues of uncorrelated data, a column per draw. Throws InputError.
Matrix<double> null_eigenvalues(const Design& design, const NullOptions& options,
                                const Draws& draws);

/// Says whether the factors of data this wide are simulated without forming a p × p matrix.
constexpr bool reduced_without_matrix(Index rows, Index cols) { return cols >= rows && cols > 700; }

/// Returns the `ranks` largest eigenvalues under RetentionModel::factors, of a correlation matrix
/// or of wide rows.
Vector factor_eigenvalues(View<const double> correlations, Index ranks,
                          Convention convention = Convention::none);
Vector factor_eigenvalues(const Source& data, Missing missing, Index ranks, int threads = 0,
                          Convention convention = Convention::none);

/// A recipe states how a result was fitted. `missing` overrides a PCA's rule for missing values.
struct Recipe {
  std::variant<PcaOptions, FactorOptions> fit;
  CorrelationMethod method = CorrelationMethod::pearson;
  Missing missing = Missing::error;
  std::optional<RotationOptions> rotation = {};
};

/// Refits resamples of the rows, and aligns each to the p × k `reference` in order and sign.
///
/// A column holds one replicate: its loadings, each factor's explained variance, the factors'
/// correlations, and the standard error by which to studentise each variance's logarithm, each
/// column-major; or NaN if it failed or did not converge. One more column comes first, for the
/// original sample. Throws InputError if that cannot be fitted.
Matrix<double> bootstrap(const Source& data, const Recipe& recipe, View<const double> reference,
                         const Draws& draws);

}  // namespace loadstone
