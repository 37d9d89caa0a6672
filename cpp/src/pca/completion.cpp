#include "pca/completion.hpp"

#include <cmath>
#include <numeric>

#include "data/cloud.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

class RowSolver {
 public:
  /// `weighted` is BᵀΨ^−½, `precision` is BᵀΨ⁻¹B + I, and `projector` is BᵀΨ⁻¹.
  RowSolver(View<const double> weighted, View<const double> precision, View<const double> projector,
            double empty_row)
      : weighted_(weighted),
        precision_(precision),
        projector_(projector),
        empty_row_(empty_row),
        system_(precision.rows, precision.rows),
        variables_(weighted.cols + 1) {}

  /// Each column of z is an observation, and is overwritten. u must be zero on entry.
  void solve(View<double> z, View<double> u) {
    is_missing_.resize(z.rows * z.cols);
    for (Index i = 0; i < z.cols; ++i) {
      double* cells = &z(0, i);
      int* is_missing = &is_missing_[i * z.rows];
      for (Index j = 0; j < z.rows; ++j) {
        is_missing[j] = std::isnan(cells[j]);
        cells[j] = std::isnan(cells[j]) ? 0 : cells[j];
      }
    }
    multiply_add(projector_, z, u);
    for (Index i = 0; i < z.cols; ++i) solve_row(&is_missing_[i * z.rows], u.col_block({i, i + 1}));
  }

 private:
  void solve_row(const int* is_missing, View<double> u) {
    const Index k = weighted_.rows, p = weighted_.cols;
    const Index missing = std::reduce(is_missing, is_missing + p);
    if (missing == 0 || missing == p) return void(std::fill_n(u.data, k, missing ? empty_row_ : 0));
    // The system sums the observed variables' terms, or subtracts the missing ones' if fewer.
    const bool subtracts = 2 * missing < p;
    Index count = 0;
    for (Index j = 0; j < p; ++j) variables_[count] = j, count += is_missing[j] == subtracts;
    const View<double> terms = terms_.reshape(k, count);
    for (Index j = 0; j < count; ++j) std::copy_n(&weighted_(0, variables_[j]), k, &terms(0, j));
    set_zero(system_.view());
    add_outer_square(terms, system_.view());
    for (Index j = 0; j < k; ++j)
      for (Index i = j; i < k; ++i)
        system_(i, j) = system_(j, i) =
            subtracts ? precision_(i, j) - system_(i, j) : system_(i, j) + (i == j);
    if (lapack::cholesky(system_.view()))
      lapack::solve_by_cholesky(system_.view(), u);
    else
      std::fill_n(u.data, k, empty_row_);
  }

  View<const double> weighted_, precision_, projector_;
  double empty_row_;
  Matrix<double> system_, terms_;
  std::vector<Index> variables_;
  std::vector<int> is_missing_;
};

}  // namespace

ImputedSource impute_rows(const Source& data, const Standardization& z, const RowModel& model,
                          double empty_row, int threads) {
  const Index n = data.rows(), p = data.cols(), k = model.loadings.cols();
  Vector inverse_sd(p);
  for (Index j = 0; j < p; ++j) inverse_sd[j] = 1 / std::sqrt(model.noise[j]);
  auto weighted = Matrix<double>::copy_of(model.loadings.view().transposed());
  scale_columns(weighted.view(), inverse_sd);
  auto projector = Matrix<double>::copy_of(weighted.view());
  scale_columns(projector.view(), inverse_sd);
  Matrix<double> precision = identity(k), factors = Matrix<double>::zeros(k, n);
  multiply_add(weighted.view(), weighted.view().transposed(), precision.view());

  const Cloud cloud(data, z, false, 1, Points::rows);
  const int workers = workers_for(cloud.cells() * (200 + 10.0 * k), n, threads);
  parallel_for(workers, [&](int worker) {
    Cloud::Reader<double> reader(cloud);
    RowSolver solver(weighted.view(), precision.view(), projector.view(), empty_row);
    for_each_piece(share(n, worker, workers), std::max<Index>(32768 / p, 8), [&](Range rows) {
      solver.solve(reader.read({0, p}, rows, Order::column_major), factors.view().col_block(rows));
    });
  });
  return {data, z, factors.view().transposed(), model.loadings.view()};
}

}  // namespace loadstone
