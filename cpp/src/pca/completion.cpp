#include "pca/completion.hpp"

#include <cmath>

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
  /// `weighted` is (Ψ^-½·B)ᵀ, and `whole` its product with its transpose, plus I.
  RowSolver(View<const double> weighted, View<const double> whole, const Vector& root_noise)
      : weighted_(weighted),
        whole_(whole),
        root_noise_(root_noise),
        system_(whole.rows, whole.rows) {}

  void solve(const double* z, double empty_row, View<double> u) {
    const Index k = weighted_.rows, p = weighted_.cols;
    const Index gaps = std::count_if(z, z + p, [](double cell) { return std::isnan(cell); });
    std::fill_n(u.data, k, gaps == p ? empty_row : 0);
    if (gaps == 0 || gaps == p) return;
    // The system is summed over the observed cells, or has the missing ones taken off: the fewer.
    const bool takes_off = 2 * gaps < p;
    const View<double> terms = terms_.reshape(k, takes_off ? gaps : p - gaps);
    for (Index j = 0, done = 0; j < p; ++j) {
      const double* column = &weighted_(0, j);
      if (std::isnan(z[j]) == takes_off) std::copy_n(column, k, &terms(0, done++));
      const double cell = std::isnan(z[j]) ? 0 : z[j] / root_noise_[j];
      for (Index l = 0; l < k; ++l) u.data[l] += cell * column[l];
    }
    set_zero(system_.view());
    add_outer_square(terms, system_.view());
    for (Index j = 0; j < k; ++j)
      for (Index i = j; i < k; ++i)
        system_(i, j) = system_(j, i) =
            takes_off ? whole_(i, j) - system_(i, j) : system_(i, j) + (i == j);
    if (lapack::cholesky(system_.view()))
      lapack::solve_by_cholesky(system_.view(), u);
    else
      std::fill_n(u.data, k, NAN);
  }

 private:
  View<const double> weighted_, whole_;
  const Vector& root_noise_;
  Matrix<double> system_, terms_;
};

}  // namespace

ImputedSource completed(const Source& data, const Standardization& z, const RowModel& model,
                        double empty_row, int threads) {
  const Index n = data.rows(), p = data.cols(), k = model.loadings.cols();
  Vector root_noise(p);
  auto weighted = Matrix<double>::copy_of(model.loadings.view().transposed());
  for (Index j = 0; j < p; ++j) {
    root_noise[j] = std::sqrt(model.noise[j]);
    for (Index l = 0; l < k; ++l) weighted(l, j) /= root_noise[j];
  }
  Matrix<double> whole = identity(k), factors(k, n);
  multiply_add(weighted.view(), weighted.view().transposed(), whole.view());

  const Cloud cloud(data, z, false, 1, Points::rows);
  const int workers = workers_for(cloud.cells() * (200 + 10.0 * k), n, threads);
  parallel_for(workers, [&](int worker) {
    Cloud::Reader<double> reader(cloud);
    RowSolver solver(weighted.view(), whole.view(), root_noise);
    for_each_piece(share(n, worker, workers), std::max<Index>(32768 / p, 8), [&](Range rows) {
      const View<const double> block = reader.read({0, p}, rows, Order::column_major);
      for (Index i = rows.begin; i < rows.end; ++i)
        solver.solve(&block(0, i - rows.begin), empty_row, factors.view().col_block({i, i + 1}));
    });
  });
  return {data, z, factors.view().transposed(), model.loadings.view()};
}

}  // namespace loadstone
