// The correlation matrix of wide rows, as an operator.
#pragma once

#include "linalg/eigenpairs.hpp"
#include "linalg/operator.hpp"
#include "passes/prepared_data.hpp"
#include "passes/projection.hpp"

namespace loadstone {

/// This computes R·x = Zᵀ·(Z·x)/(n − 1). With few rows, two separate passes are faster than a fused
/// one, whose workers would each keep sums as long as x.
class CorrelationOperator final : public SymmetricOperator {
 public:
  CorrelationOperator(const PreparedData& data, int threads)
      : data_(data),
        rows_(data.cloud(Points::rows)),
        columns_(data.cloud(Points::columns)),
        threads_(threads) {}

  Index size() const override { return rows_.dimension(); }
  double cost(Index vectors) const override { return 2 * projection_cost(rows_, vectors); }

  void apply(View<const double> x, View<double> y) override {
    Matrix<double> scores(rows_.count(), x.cols);
    project(rows_, x, scores.view(), nullptr, threads_);
    const Matrix<double> axes =
        arranged_axes<double>(scores.view(), columns_.points_are_contiguous());
    project(columns_, axes.view(), y, nullptr, threads_, 1 / data_.divisor);
  }

  /// Returns the leading eigenpairs of Ψ^−½·R·Ψ^−½, from the n × n Gram matrix of Z·Ψ^−½.
  Eigenpairs scaled_eigenpairs(const Vector& uniquenesses, Index count) const;
  double scaled_eigenpairs_cost(Index count) const;

 private:
  const PreparedData& data_;
  Cloud rows_, columns_;
  int threads_;
};

}  // namespace loadstone
