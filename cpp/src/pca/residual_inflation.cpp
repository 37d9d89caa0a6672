// A fitted row contributes to the columns' standard deviations, and a new row does not. So its
// residual is smaller than a new row's, and with many columns by enough to bias an outlier limit.
#include "pca/components.hpp"

#include <cmath>
#include <numeric>

#include "data/storage_passes.hpp"
#include "kernels/kernels.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

Vector residual_inflations(const PreparedData& data, const Pca& fit) {
  const Index n = fit.rows_used, p = fit.eigenvectors.rows(), k = fit.eigenvectors.cols();
  Vector inflations(k, 0.0);
  // With many rows it is negligible beside the residuals' coefficient of variation, about 1/√p.
  if (static_cast<double>(n) * n > 1000.0 * p || n < 4) return inflations;
  // All p components leave no residual. Their scores hold the whole data, so the values for fewer
  // can wait until they are wanted, and NaN marks them.
  if (k == p) {
    std::fill_n(inflations.begin(), k - 1, NAN);
    return inflations;
  }
  const Index sampled = std::max<Index>(std::min(p / 12, 2'000'000 / n), std::min<Index>(p, 128));
  const StoragePasses* passes = data.source->storage_passes();
  const Index bands = sampled < p && !(passes && passes->columns_are_costly()) ? 16 : 1;

  const Cloud cloud = data.unweighted_cloud(Points::rows);
  Cloud::Reader<double> reader(cloud);
  const double dof_ratio = (n - 2.0) / (n - 1), leverage_scale = n / (n - 1.0) / data.divisor;
  const Index width = sampled / bands;
  const kernels::Table& kernel = kernels::active();
  const Index lanes = kernel.vector_bytes / sizeof(double);
  const Index padded = (width + lanes - 1) / lanes * lanes;
  Vector leverages(n, leverage_scale), inverse_sd(padded), sums(2 * lanes * (k + 1));
  for (Index i = 0; i < std::ssize(data.weights); ++i) leverages[i] *= data.weights[i];
  const auto scores = Matrix<double>::copy_of(fit.scores.view(), Order::row_major);
  Vector cells(padded * n), axes(padded * k);
  for (Index band = 0; band < bands; ++band) {
    const Index first = share(p, band, bands).begin;
    const View<const double> z = reader.read({first, first + width}, {0, n}, Order::column_major);
    for (Index j = 0; j < width; ++j) inverse_sd[j] = 1 / data.column_sd[first + j];
    for (Index i = 0; i < n; ++i)
      kernel.double_cells.scale(&z(0, i), width, data.unit, &cells[i * padded]);
    for (Index c = 0; c < k; ++c)
      for (Index j = 0; j < width; ++j) axes[c * padded + j] = fit.eigenvectors(first + j, c);
    kernel.add_residual_squares({padded, n, k, cells.data(), axes.data(), scores.view().data,
                                 inverse_sd.data(), leverages.data()},
                                sums.data());
  }
  for (Index kept = 1; kept <= k; ++kept) {
    // If all n − 1 components are kept, nearly all of a left-out row is residual.
    const double *plain = &sums[2 * lanes * (kept + 1 < n ? kept : 0)], *loo = plain + lanes;
    if (const double total = std::reduce(plain, loo); total > 0)
      inflations[kept - 1] = dof_ratio * std::reduce(loo, loo + lanes) / total - 1;
  }
  return inflations;
}

}  // namespace loadstone
