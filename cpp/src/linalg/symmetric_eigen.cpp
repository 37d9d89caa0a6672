#include "linalg/symmetric_eigen.hpp"

#include "linalg/lanczos.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "parallel/blas_threads.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

class MatrixOperator final : public SymmetricOperator {
 public:
  MatrixOperator(View<const double> matrix, int threads) : matrix_(matrix), threads_(threads) {}

  Index size() const override { return matrix_.rows; }
  double cost(Index vectors) const override { return (20 + 2.0 * vectors) * size() * size(); }

  void apply(View<const double> x, View<double> y) override {
    set_zero(y);
    const int workers = workers_for(cost(x.cols), size(), threads_);
    parallel_for(workers, [&](int worker) {
      // By symmetry rows are columns, which lie in one piece.
      for_each_piece(share(size(), worker, workers), 16, [&](Range rows) {
        multiply_add(matrix_.col_block(rows).transposed(), x, y.row_block(rows));
      });
    });
  }

 private:
  View<const double> matrix_;
  int threads_;
};

}  // namespace

Eigenpairs symmetric_eigen(View<double> matrix, Index count, std::uint64_t seed, int threads) {
  const double direct_cost = symmetric_eigen_cost(matrix.rows, count);
  MatrixOperator op(matrix, threads);
  const LanczosOptions options{
      .relative = 1e-14, .rounding = symmetric_eigen_rounding, .budget = direct_cost, .seed = seed};
  if (1.5 * lanczos_least_cost(op, count, options) < direct_cost) {
    if (auto pairs = lanczos(op, count, options)) return std::move(*pairs);
  }
  lapack::require_decomposable(matrix.rows);
  const ThreadedBlas threaded(direct_cost, threads);
  return lapack::largest_eigenpairs(matrix, count);
}

double symmetric_eigen_cost(Index size, Index count) {
  const double n = size, share = std::min(1.0, 8.0 * count / n);
  return ((3.5 + 5 * share) * n + 3000) * n * n;
}

}  // namespace loadstone
