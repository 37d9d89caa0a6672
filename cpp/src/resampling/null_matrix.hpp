// These classes draw matrices whose eigenvalues are those of uncorrelated data.
#pragma once

#include "resampling/simulated_data.hpp"

namespace loadstone {

/// A plan holds what all workers share: the method of sampling, and its inputs.
class NullPlan {
 public:
  enum class Sampler {
    wishart,       ///< complete normal data with n > p; its cost does not depend on n
    tall_columns,  ///< complete data and Pearson's method: p × p products of drawn columns
    wide_columns,  ///< the same with n × n products
    general,       ///< any other case: a simulated data set goes through `correlation`
  };

  NullPlan(const Design& design, const NullOptions& options);

  /// Returns the number of rows, and of columns, of a drawn matrix.
  Index order() const { return sampler == Sampler::wide_columns ? design.rows : design.cols; }

  /// Returns the cost of one draw, in the units of `workers_for`.
  double cost() const;

  const Design& design;
  bool permute, factors;
  Sampler sampler;
  Vector column_sd;  ///< divided by `unit`, so that its squares fit in float32
  double unit = 1;
  Matrix<float> unit_columns;  ///< the data's columns, centred and of length 1, if permuted
};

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
  void draw_wishart(Random& random);
  void draw_columns(Random& random, Range cols);
  void draw_correlations(Random& random);

  const NullPlan& plan_;
  Matrix<T> columns_, matrix_;
  std::vector<T> scale_factors_;
  std::optional<SimulatedData> sample_;
};

}  // namespace loadstone
