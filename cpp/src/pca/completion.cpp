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

/// One worker's solver for u.
class RowSolver {
 public:
  /// `weighted` is (Ψ^-½·B)ᵀ, `whole` its product with its transpose plus I, and `pulling` BᵀΨ⁻¹.
  RowSolver(View<const double> weighted, View<const double> whole, View<const double> pulling,
            double empty_row)
      : weighted_(weighted),
        whole_(whole),
        pulling_(pulling),
        empty_row_(empty_row),
        system_(whole.rows, whole.rows),
        listed_(weighted.cols + 1) {}

  /// Each column of z is a row of data, and is overwritten. That of u must be zero.
  void solve(View<double> z, View<double> u) {
    is_gap_.resize(z.rows * z.cols);
    for (Index i = 0; i < z.cols; ++i) {
      double* cells = &z(0, i);
      int* is_gap = &is_gap_[i * z.rows];
      for (Index j = 0; j < z.rows; ++j) {
        is_gap[j] = std::isnan(cells[j]);
        cells[j] = std::isnan(cells[j]) ? 0 : cells[j];
      }
    }
    multiply_add(pulling_, z, u);
    for (Index i = 0; i < z.cols; ++i) solve_row(&is_gap_[i * z.rows], u.col_block({i, i + 1}));
  }

 private:
  void solve_row(const int* is_gap, View<double> u) {
    const Index k = weighted_.rows, p = weighted_.cols, gaps = std::reduce(is_gap, is_gap + p);
    if (gaps == 0 || gaps == p) return void(std::fill_n(u.data, k, gaps == p ? empty_row_ : 0));
    // The system is summed over the observed cells, or has the missing ones taken off: the fewer.
    const bool takes_off = 2 * gaps < p;
    Index count = 0;
    for (Index j = 0; j < p; ++j) listed_[count] = j, count += is_gap[j] == takes_off;
    const View<double> terms = terms_.reshape(k, count);
    for (Index j = 0; j < count; ++j) std::copy_n(&weighted_(0, listed_[j]), k, &terms(0, j));
    set_zero(system_.view());
    add_outer_square(terms, system_.view());
    for (Index j = 0; j < k; ++j)
      for (Index i = j; i < k; ++i)
        system_(i, j) = system_(j, i) =
            takes_off ? whole_(i, j) - system_(i, j) : system_(i, j) + (i == j);
    if (lapack::cholesky(system_.view()))
      lapack::solve_by_cholesky(system_.view(), u);
    else
      std::fill_n(u.data, k, empty_row_);
  }

  View<const double> weighted_, whole_, pulling_;
  double empty_row_;
  Matrix<double> system_, terms_;
  std::vector<Index> listed_;
  std::vector<int> is_gap_;
};

}  // namespace

ImputedSource completed(const Source& data, const Standardization& z, const RowModel& model,
                        double empty_row, int threads) {
  const Index n = data.rows(), p = data.cols(), k = model.loadings.cols();
  Vector per_sd(p);
  for (Index j = 0; j < p; ++j) per_sd[j] = 1 / std::sqrt(model.noise[j]);
  auto weighted = Matrix<double>::copy_of(model.loadings.view().transposed());
  scale_columns(weighted.view(), per_sd);
  auto pulling = Matrix<double>::copy_of(weighted.view());
  scale_columns(pulling.view(), per_sd);
  Matrix<double> whole = identity(k), factors = Matrix<double>::zeros(k, n);
  multiply_add(weighted.view(), weighted.view().transposed(), whole.view());

  const Cloud cloud(data, z, false, 1, Points::rows);
  const int workers = workers_for(cloud.cells() * (200 + 10.0 * k), n, threads);
  parallel_for(workers, [&](int worker) {
    Cloud::Reader<double> reader(cloud);
    RowSolver solver(weighted.view(), whole.view(), pulling.view(), empty_row);
    for_each_piece(share(n, worker, workers), std::max<Index>(32768 / p, 8), [&](Range rows) {
      solver.solve(reader.read({0, p}, rows, Order::column_major), factors.view().col_block(rows));
    });
  });
  return {data, z, factors.view().transposed(), model.loadings.view()};
}

}  // namespace loadstone
