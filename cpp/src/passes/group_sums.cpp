#include "data/scan.hpp"
#include "data/storage_passes.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/projection.hpp"

namespace loadstone {

Matrix<double> group_sums(const Cloud& cloud, std::span<const Index> groups,
                          std::span<const double> weights, Index count, int threads) {
  const Index p = cloud.dimension(), n = cloud.count();
  if (const StoragePasses* passes = cloud.source().storage_passes()) {
    if (auto sums =
            passes->design_sums(cloud, DesignMatrix::of_groups(groups, count), weights, threads))
      return std::move(*sums);
    // The sums are Zᵀ times the groups' weighted indicators.
    // A row of weight 0 may have missing values, which are filled so that 0·NaN does not arise.
    const Cloud columns(cloud.source(), cloud.standardization(), true, cloud.factor(),
                        Points::columns);
    Matrix<double> sums(p, count);
    for_each_piece({0, count}, 64, [&](Range batch) {
      auto indicators = Matrix<double>::zeros(n, batch.size());
      for (Index i = 0; i < n; ++i)
        if (groups[i] >= batch.begin && groups[i] < batch.end)
          indicators(i, groups[i] - batch.begin) = weights[i];
      copy(coordinates(columns, indicators.view(), threads).view(), sums.view().col_block(batch));
    });
    return sums;
  }
  // Each worker has sums of its own, which must stay small beside the data.
  const int workers =
      workers_for(cost_of_reading(cloud.source()), std::max<Index>(n / (4 * count), 1), threads);
  std::vector<Matrix<double>> sums(workers);
  parallel_for(workers, [&](int worker) {
    sums[worker] = Matrix<double>::zeros(p, count);
    Cloud::Reader<double> reader(cloud);
    const Index width = std::min<Index>(p, cloud.points_are_contiguous() ? 1024 : 32);
    for_each_piece(share(n, worker, workers), 16384 / width, [&](Range rows) {
      for_each_piece({0, p}, width, [&](Range cols) {
        const View<const double> a = reader.read(cols, rows, Order::column_major);
        for (Index i = rows.begin; i < rows.end; ++i) {
          if (weights[i] == 0) continue;  // Such a row may have missing values.
          const double* row = &a(0, i - rows.begin);
          double* sum = &sums[worker](cols.begin, groups[i]);
          for (Index j = 0; j < a.rows; ++j) sum[j] += weights[i] * row[j];
        }
      });
    });
  });
  for (int worker = 1; worker < workers; ++worker) add(sums[worker].view(), sums[0].view());
  return std::move(sums[0]);
}

}  // namespace loadstone
