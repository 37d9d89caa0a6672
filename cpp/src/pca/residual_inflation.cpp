// A fitted row contributes to the columns' standard deviations, and a new row does not. So its
// residual is smaller than a new row's, and with many columns by enough to bias an outlier limit.
#include "pca/components.hpp"

#include <cmath>
#include <numeric>

#include "data/storage_passes.hpp"
#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

double residual_inflation(const PreparedData& data, const Pca& fit) {
  const Index n = fit.rows_used, p = fit.eigenvectors.rows(), k = fit.eigenvectors.cols();
  // With many rows it is negligible beside the residuals' coefficient of variation, about 1/√p.
  if (static_cast<double>(n) * n > 1000.0 * p || n < 4 || k == p) return 0;
  const Index sampled = std::max<Index>(std::min(p / 12, 2'000'000 / n), std::min<Index>(p, 128));
  const StoragePasses* passes = data.source->storage_passes();
  const Index bands = sampled < p && !(passes && passes->columns_are_costly()) ? 16 : 1;

  const Cloud cloud = data.unweighted_cloud(Points::rows);
  Cloud::Reader<double> reader(cloud);
  Matrix<double> fitted;
  // If all n − 1 components are kept, nearly all of a left-out row is residual.
  const Range explained{0, k + 1 < n ? k : 0};
  const double dof_ratio = (n - 2.0) / (n - 1), leverage_scale = n / (n - 1.0) / data.divisor;
  const Index width = sampled / bands;
  const double unit = data.unit;
  // Each column has sums of its own, so that the loop vectorises.
  Vector squares(width), loo_squares(width), inverse_sd(width);
  for (Index band = 0; band < bands; ++band) {
    const Index first = share(p, band, bands).begin;
    const Range cols{first, first + width};
    for (Index j = 0; j < width; ++j) inverse_sd[j] = 1 / data.column_sd[first + j];
    const View<const double> z = reader.read(cols, {0, n}, Order::column_major);
    set_zero(fitted.reshape(z.rows, n));
    multiply_add(fit.eigenvectors.view().block(cols, explained),
                 fit.scores.view().col_block(explained).transposed(), fitted.view());
    for (Index i = 0; i < n; ++i) {
      const double weight = data.weights.empty() ? 1 : data.weights[i];
      const double *cells = &z(0, i), *fits = &fitted(0, i);
      for (Index j = 0; j < width; ++j) {
        const double residual = cells[j] * unit - fits[j], zij = cells[j] * unit * inverse_sd[j];
        // This is the fraction of the column's sum of squares that remains without row i.
        const double remaining = 1 - weight * leverage_scale * zij * zij;
        squares[j] += residual * residual;
        loo_squares[j] += residual * residual / (remaining > 1e-6 ? remaining : HUGE_VAL);
      }
    }
  }
  const double total = std::reduce(squares.begin(), squares.end());
  const double leave_one_out = std::reduce(loo_squares.begin(), loo_squares.end());
  return total > 0 ? dof_ratio * leave_one_out / total - 1 : 0;
}

}  // namespace loadstone
