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
  /// Called on the caller's thread, some twenty times a second, with the number of draws done.
  /// An exception from it stops the workers and reaches the caller.
  std::function<void(Index)> progress = {};
};

/// What simulated data has in common with the real data.
struct Design {
  Index rows = 0;
  Index cols = 0;
  CorrelationMethod method = CorrelationMethod::pearson;
  Missing missing = Missing::pairwise;  ///< or `mean`
  std::vector<Vector> thresholds = {};  ///< as `correlation` gives them
  /// Column-major cells, with NaN where the data has gaps. Empty for no gaps, unless they are
  /// permuted.
  View<const double> cells = {};
};

enum class RetentionModel {
  components,  ///< eigenvalues of the matrix
  factors,     ///< of the correlations, with one minres factor's communalities on their diagonal
};

struct NullOptions {
  RetentionModel model = RetentionModel::components;
  bool permute = false;  ///< shuffle each column's observed cells, in place of normal numbers
  Vector spread = {};    ///< the standard deviation that every draw's columns get; empty for 1
  Index ranks = 0;       ///< how many eigenvalues to keep
};

/// The largest eigenvalues of data without structure, a column for each draw. Throws InputError.
Matrix<double> null_eigenvalues(const Design& design, const NullOptions& options,
                                const Draws& draws);

/// Whether the factors of so many variables, and no more rows, are simulated with nothing p × p.
constexpr bool reduced_without_matrix(Index rows, Index cols) { return cols >= rows && cols > 700; }

/// The `ranks` largest eigenvalues under RetentionModel::factors, of a correlation matrix or of
/// wide rows.
Vector factor_eigenvalues(View<const double> correlations, Index ranks);
Vector factor_eigenvalues(const Source& data, Missing missing, Index ranks, int threads = 0);

/// The likelihood discrepancy F of fits to normal samples whose correlations are `population`.
/// It is NaN for a sample that cannot be analysed.
Vector null_discrepancies(const Design& design, View<const double> population,
                          const FactorOptions& options, const Draws& draws);

/// How a result was fitted. A PCA's own rule for missing cells is replaced by `missing`.
struct Recipe {
  std::variant<PcaOptions, FactorOptions> fit;
  CorrelationMethod method = CorrelationMethod::pearson;
  Missing missing = Missing::error;
  std::optional<RotationOptions> rotation = {};
};

/// Refits resamples of the rows, and aligns each to the p × k `reference` in order and sign.
///
/// A column holds one replicate: its loadings, each factor's explained variance, and the factors'
/// correlations, each column-major; or NaN if it failed or did not converge. One more column comes
/// first, for the rows as they are. Throws InputError if those cannot be fitted.
Matrix<double> bootstrap(const Source& data, const Recipe& recipe, View<const double> reference,
                         const Draws& draws);

}  // namespace loadstone
