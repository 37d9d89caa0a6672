// These classes draw matrices whose eigenvalues are those of uncorrelated data.
#pragma once

#include "resampling/gaps.hpp"
#include "resampling/simulated_data.hpp"
#include "resampling/sparse_permutation.hpp"

namespace loadstone {

/// A plan holds what all workers share: the method of sampling, and its inputs.
class NullPlan {
 public:
  enum class Sampler {
    wishart,         ///< normal data with n > p; only incomplete rows add to its cost
    tall_columns,    ///< Pearson's method without deletion: p × p products of drawn columns
    wide_columns,    ///< the same with n × n products
    sparse_columns,  ///< a permutation of complete, tall data that is mostly zero
    general,         ///< any other case: a simulated data set goes through `correlation`
  };

  /// A permutation without deletion reads `data` if it is given, and otherwise the design's cells.
  /// `sparse` asks for `sparse_columns`, and `flip` for random signs in place of the permutation,
  /// which needs `data`.
  NullPlan(const Design& design, const NullOptions& options, const PreparedData* data = nullptr,
           bool sparse = false, bool flip = false);

  /// Returns the number of rows, and of columns, of a drawn matrix.
  Index order() const { return sampler == Sampler::wide_columns ? design.rows : design.cols; }

  /// Returns the cost of one draw, in the units of `workers_for`.
  double cost() const;

  const Design& design;
  bool permute, flip, factors;
  Convention convention;
  Sampler sampler;
  Gaps gaps;
  Matrix<double> pair_counts;  ///< for `wishart`, if values are missing
  Vector column_sd;            ///< divided by `unit`, so that its squares fit in float32
  double unit = 1;
  /// If permuted, each column starts with its observed values, centred and of length 1.
  Matrix<float> unit_columns;
  Vector centers;  ///< the points about which signs are flipped
  std::optional<SparseColumns> sparse_columns;

 private:
  Sampler choose_sampler(bool sparse);
  void read_columns(const PreparedData& data);
};

/// Returns the `ranks` largest eigenvalues of the plan's matrices, a column per draw.
Matrix<double> null_eigenvalues(const NullPlan& plan, Index ranks, const Draws& draws);

/// This holds one worker's buffers, in precision T.
template <class T>
class NullMatrix {
 public:
  explicit NullMatrix(const NullPlan& plan);

  /// Returns the lower triangle of a p × p matrix, or of an n × n one for `wide_columns`.
  View<T> draw(Random& random);

  /// Returns the n × p data behind the last draw. This needs `wide_columns` and factors.
  View<const T> columns() const { return columns_.view(); }

 private:
  void draw_wishart(Random& random, Index rows);
  void draw_incomplete(Random& random);
  void draw_columns(Random& random, Range cols);
  void draw_correlations(Random& random);

  const NullPlan& plan_;
  Matrix<T> columns_, matrix_, sums_;
  SparsePermutation sparse_;
  std::vector<T> scale_factors_;
  std::optional<SimulatedData> sample_;
};

}  // namespace loadstone
