#include "passes/triangular_factor.hpp"

#include "data/scan.hpp"
#include "data/storage_passes.hpp"
#include "linalg/lapack.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

Matrix<double> triangular_factor(const Cloud& cloud, int threads) {
  if (const StoragePasses* passes = cloud.source().storage_passes()) {
    if (auto r = passes->triangular_factor(cloud, threads)) return std::move(*r);
  }
  const Index m = cloud.dimension();
  // Each worker's factor should be small beside its share of the data.
  const Index parts = std::max<Index>(cloud.count() / (8 * m), cloud.count() >= 2 * m ? 2 : 1);
  const int workers = workers_for(triangular_factor_cost(cloud), parts, threads);
  const Index step = std::clamp<Index>(32768 / m, 256, 2048);

  std::vector<Matrix<double>> factors(workers);
  parallel_for(workers, [&](int worker) {
    set_zero(factors[worker].reshape(m, m));
    Cloud::Reader<double> reader(cloud);
    for_each_piece(share(cloud.count(), worker, workers), step, [&](Range piece) {
      const View<double> rows = reader.read({0, m}, piece, Order::row_major).transposed();
      lapack::absorb_rows(factors[worker].view(), rows, false);
    });
  });
  for (int worker = 1; worker < workers; ++worker)
    lapack::absorb_rows(factors[0].view(), factors[worker].view(), true);
  return std::move(factors[0]);
}

double triangular_factor_cost(const Cloud& cloud) {
  return cloud.cells() * (2 * cost_of_cell(cloud.source()) + 4.0 * cloud.dimension());
}

}  // namespace loadstone
