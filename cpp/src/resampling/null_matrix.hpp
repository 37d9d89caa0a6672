// One draw of a matrix with the eigenvalues of structureless data.
#pragma once

#include "resampling/simulated_data.hpp"

namespace loadstone {

/// What all workers share.
class NullPlan {
 public:
  enum class Way {
    wishart,       ///< complete, normal, and tall: draws the triangular factor, at a cost free of n
    tall_columns,  ///< complete Pearson: p × p products of the drawn columns
    wide_columns,  ///< likewise n × n; for components, a few columns at a time
    general,       ///< whatever `correlation` does
  };

  NullPlan(const Design& design, const NullOptions& options);

  Index order() const { return way == Way::wide_columns ? design.rows : design.cols; }

  /// Of one draw, as for `workers_for`.
  double cost() const;

  const Design& design;
  bool permute, factors;
  Way way;
  Vector column_sd;  ///< divided by `unit`, so that its squares fit in float32
  double unit = 1;
  Matrix<float> unit_columns;  ///< the real ones, centred and of length 1, if they are permuted
};

/// One worker's buffers, in precision T.
template <class T>
class NullMatrix {
 public:
  explicit NullMatrix(const NullPlan& plan);

  /// The lower triangle. It is the p × p matrix itself, but for the way `wide_columns`.
  View<T> draw(Random& random);

  /// The n × p columns behind the last draw, for the way `wide_columns` of factors.
  View<const T> columns() const { return columns_.view(); }

 private:
  void draw_triangle(Random& random);
  void draw_columns(Random& random, Range which);
  void draw_in_general(Random& random);

  const NullPlan& plan_;
  Matrix<T> columns_, matrix_;
  std::vector<T> factors_;
  std::optional<SimulatedData> table_;
};

}  // namespace loadstone
