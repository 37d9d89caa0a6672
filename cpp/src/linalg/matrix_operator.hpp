// A symmetric, column-major matrix in memory, as an operator.
#pragma once

#include "linalg/multiply.hpp"
#include "linalg/operator.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

class MatrixOperator final : public SymmetricOperator {
 public:
  MatrixOperator(View<const double> matrix, int threads) : matrix_(matrix), threads_(threads) {}

  Index size() const override { return matrix_.rows; }
  double cost(Index vectors) const override { return (20 + 2.0 * vectors) * size() * size(); }

  void apply(View<const double> x, View<double> y) override {
    set_zero(y);
    const int workers = workers_for(cost(x.cols), size(), threads_);
    parallel_for(workers, [&](int worker) {
      // By symmetry each row can be read as a column, which is contiguous.
      for_each_piece(share(size(), worker, workers), 16, [&](Range rows) {
        multiply_add(matrix_.col_block(rows).transposed(), x, y.row_block(rows));
      });
    });
  }

 private:
  View<const double> matrix_;
  int threads_;
};

}  // namespace loadstone
