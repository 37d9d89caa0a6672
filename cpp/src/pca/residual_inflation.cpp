#include "pca/residual_inflation.hpp"

#include <cmath>
#include <numeric>

#include "data/own_passes.hpp"
#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

double residual_inflation(const PreparedData& data, const Pca& fit) {
  const Index n = fit.rows_used, p = fit.eigenvectors.rows(), k = fit.eigenvectors.cols();
  // The residuals' own spread, about 1/√p of their mean, hides it when the rows are many.
  if (static_cast<double>(n) * n > 1000.0 * p || n < 4 || k == p) return 0;
  const Index sampled = std::max<Index>(std::min(p / 12, 2'000'000 / n), std::min<Index>(p, 128));
  const OwnPasses* own = data.source->own_passes();
  const Index bands = sampled < p && !(own && own->columns_are_costly()) ? 16 : 1;

  const Cloud cloud = data.unweighted_cloud(Points::rows);
  Cloud::Reader<double> reader(cloud);
  Matrix<double> fitted;
  // With every component the residual is that of the left-out row alone: nearly all of it.
  const Range explained{0, k + 1 < n ? k : 0};
  const double rest = (n - 2.0) / (n - 1), pull = n / (n - 1.0) / data.divisor;
  const Index width = sampled / bands;
  const double unit = data.unit;
  Vector before(width), after(width),
      per_spread(width);  // a sum for each lane, so that they vectorise
  for (Index band = 0; band < bands; ++band) {
    const Index first = share(p, band, bands).begin;
    const Range cols{first, first + width};
    for (Index j = 0; j < width; ++j) per_spread[j] = 1 / data.column_sd[first + j];
    const View<const double> z = reader.read(cols, {0, n}, Order::column_major);
    set_zero(fitted.reshape(z.rows, n));
    multiply_add(fit.eigenvectors.view().block(cols, explained),
                 fit.scores.view().col_block(explained).transposed(), fitted.view());
    for (Index i = 0; i < n; ++i) {
      const double weight = data.weights.empty() ? 1 : data.weights[i];
      const double *cells = &z(0, i), *fits = &fitted(0, i);
      for (Index j = 0; j < width; ++j) {
        const double residual = cells[j] * unit - fits[j], size = cells[j] * unit * per_spread[j];
        // The share of the column's sum of squares that the other rows have.
        const double left = 1 - weight * pull * size * size;
        before[j] += residual * residual;
        after[j] += residual * residual / (left > 1e-6 ? left : HUGE_VAL);
      }
    }
  }
  const double total = std::reduce(before.begin(), before.end());
  return total > 0 ? rest * std::reduce(after.begin(), after.end()) / total - 1 : 0;
}

}  // namespace loadstone
