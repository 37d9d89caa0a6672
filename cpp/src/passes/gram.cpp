#include "passes/gram.hpp"

#include <cmath>
#include <limits>

#include "data/scan.hpp"
#include "data/storage_passes.hpp"
#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

/// Products are summed in precision T over this many points, and these sums in double.
template <class T>
constexpr Index points_per_sum = std::is_same_v<T, float> ? 4096 : 32768;

template <class T>
Index points_per_block(Index dimension) {
  const Index fit_in_cache = (64 << 10) / (dimension * sizeof(T)) / 256 * 256;
  return std::clamp<Index>(fit_in_cache, 256, 1024);
}

/// Splits the lower triangle into `parts` strips of columns with equal areas, and returns one.
Range strip(Index dimension, int part, int parts) {
  const auto edge = [&](int i) {
    return static_cast<Index>(std::lround(dimension * (1 - std::sqrt(1 - double(i) / parts))));
  };
  return {edge(part), edge(part + 1)};
}

/// Adds the given points' products to the given columns of the lower triangle.
template <class T>
void add_strip(const Cloud& cloud, Range points, Range columns, View<double> gram) {
  const Range dimensions{columns.begin, cloud.dimension()};
  const View<double> total = gram.block(dimensions, columns);
  const Range square{0, total.cols}, below{total.cols, total.rows};
  Cloud::Reader<T> reader(cloud);

  const auto add_products = [&](Range chunk, View<T> sum) {
    for_each_piece(chunk, points_per_block<T>(cloud.dimension()), [&](Range piece) {
      // The `by_columns` kernel is enough faster to pay for reordering all but a thin block.
      const View<const T> a = dimensions.size() >= 96
                                  ? reader.read(dimensions, piece, Order::column_major)
                                  : reader.read(dimensions, piece);
      Lookahead ahead = cloud.lookahead(dimensions, next_piece(piece, points),
                                        0.5 * square.end * square.end * piece.size());
      add_outer_square(a.row_block(square), sum.row_block(square), &ahead);
      multiply_add(a.row_block(below), a.row_block(square).transposed(), sum.row_block(below));
    });
  };
  if constexpr (std::is_same_v<T, double>) {
    if (points.size() <= points_per_sum<T>) return add_products(points, total);
  }
  auto sum = Matrix<T>::aligned(total.rows, total.cols);
  set_zero(sum.view());
  for_each_piece(points, points_per_sum<T>, [&](Range chunk) {
    add_products(chunk, sum.view());
    for (Index j = 0; j < total.cols; ++j) {
      T* from = &sum(0, j);
      double* to = &total(0, j);
      for (Index i = j; i < total.rows; ++i) to[i] += std::exchange(from[i], T{});
    }
  });
}

}  // namespace

template <class T>
Matrix<double> gram(const Cloud& cloud, int threads) {
  if (const StoragePasses* passes = cloud.source().storage_passes()) {
    if (auto g = passes->gram(cloud, std::is_same_v<T, float>, threads)) return std::move(*g);
  }
  const Index m = cloud.dimension();
  const int workers = workers_for(gram_cost<T>(cloud), std::max(m, cloud.count()) / 16, threads);
  // Groups of workers divide the points, and each group needs a matrix of its own. Where those
  // would be large beside the data, the workers divide the matrix instead.
  const double max_groups = std::max(cloud.bytes() / 10, 8e6) / (16.0 * m * m);
  const int groups = static_cast<int>(std::clamp<double>(max_groups, 1, workers));
  const int strips = workers / groups;

  std::vector<Matrix<double>> sums(groups);
  for (Matrix<double>& sum : sums) sum.reshape(m, m);
  parallel_for(groups * strips, [&](int worker) {
    const int group = worker / strips;
    const Range columns = strip(m, worker % strips, strips);
    set_zero(sums[group].view().col_block(columns));
    if (columns.size() > 0)
      add_strip<T>(cloud, share(cloud.count(), group, groups), columns, sums[group].view());
  });
  // Each worker finishes its strip of the lower triangle, and copies that to the upper one.
  const int merge_workers = workers_for(100.0 * m * m, m / 16, threads);
  parallel_for(merge_workers, [&](int worker) {
    const Range columns = strip(m, worker, merge_workers), rows{columns.begin, m};
    const View<double> lower = sums[0].view().block(rows, columns);
    for (int group = 1; group < groups; ++group)
      add(sums[group].view().block(rows, columns), lower);
    mirror_lower_triangle(lower.row_block({0, lower.cols}));
    const Range below{columns.end, m};
    kernels::products<double>().to_column_major(sums[0].view().block(below, columns).transposed(),
                                                sums[0].view().block(columns, below));
  });
  return std::move(sums[0]);
}

template <class T>
double gram_cost(const Cloud& cloud) {
  // The products slow down once the sums outgrow the cache.
  const double penalty = cloud.dimension() > 700 ? 1.25 : 1.1;
  const double arithmetic = penalty * cloud.dimension() * sizeof(T) / sizeof(double);
  const double dense = cloud.cells() * (cost_of_cell(cloud.source()) + arithmetic);
  const StoragePasses* passes = cloud.source().storage_passes();
  return passes ? passes->gram_cost(cloud, dense) : dense;
}

template <class T>
double gram_error_bound(const Cloud& cloud) {
  constexpr double terms_in_registers = 256;
  const double terms =
      std::min<double>(cloud.count(), terms_in_registers + points_per_sum<T> / 128);
  const double sums = static_cast<double>(cloud.count()) / points_per_sum<T>;
  const double epsilon = std::numeric_limits<T>::epsilon();
  const double dense = ((terms + 8) * epsilon + sums * std::numeric_limits<double>::epsilon()) / 8;
  const StoragePasses* passes = cloud.source().storage_passes();
  return passes ? passes->gram_error_bound(cloud, dense) : dense;
}

template Matrix<double> gram<float>(const Cloud&, int);
template Matrix<double> gram<double>(const Cloud&, int);
template double gram_cost<float>(const Cloud&);
template double gram_cost<double>(const Cloud&);
template double gram_error_bound<float>(const Cloud&);
template double gram_error_bound<double>(const Cloud&);

}  // namespace loadstone
