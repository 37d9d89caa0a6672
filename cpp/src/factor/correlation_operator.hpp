// The correlation matrix of wide rows, as an operator.
#pragma once

#include "data/prepared_data.hpp"
#include "linalg/operator.hpp"
#include "passes/projection.hpp"

namespace loadstone {

/// R·x = Zᵀ·(Z·x)/(n − 1). With few rows, two plain passes beat a fused one, whose workers would
/// each keep sums as long as x.
class CorrelationOperator final : public SymmetricOperator {
 public:
  CorrelationOperator(const PreparedData& data, int threads)
      : rows_(data.cloud(Points::rows)),
        columns_(data.cloud(Points::columns)),
        divisor_(data.divisor),
        threads_(threads) {}

  Index size() const override { return rows_.dimension(); }
  double cost(Index vectors) const override { return 2 * projection_cost(rows_, vectors); }

  void apply(View<const double> x, View<double> y) override {
    Matrix<double> scores(rows_.count(), x.cols);
    project(rows_, x, scores.view(), nullptr, threads_);
    const Matrix<double> axes =
        arranged_axes<double>(scores.view(), columns_.points_are_contiguous());
    project(columns_, axes.view(), y, nullptr, threads_, 1 / divisor_);
  }

 private:
  Cloud rows_, columns_;
  double divisor_;
  int threads_;
};

}  // namespace loadstone
