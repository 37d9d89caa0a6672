// A·Aᵀ for a sparse cloud. With A = S + a·bᵀ, where S is sparse and a and b are the bases,
//   A·Aᵀ = S·Sᵀ + u·aᵀ + a·uᵀ,  where u = S·b + a·(bᵀb)/2.
// S·Sᵀ is summed a band of points at a time, and within that a column at a time, which stays in
// cache (Gustavson's method).
#include "parallel/parallel_for.hpp"
#include "sparse/sparse_cloud.hpp"

namespace loadstone {
namespace {

/// Adds to columns `worker`, `worker + workers`, … of the lower triangle.
void add_band(const Lines& points, const Lines& dimensions, const double* bases, int worker,
              int workers, View<double> gram, Vector& u) {
  Vector column(gram.rows);
  std::vector<Index> cursors(points.starts, points.starts + points.count);
  for (Index j = worker; j < gram.cols; j += workers) {
    if (dimensions.starts[j] == dimensions.starts[j + 1]) continue;
    double with_bases = 0;
    for (Index entry = dimensions.starts[j]; entry < dimensions.starts[j + 1]; ++entry) {
      const Index point = dimensions.indices[entry];
      const double value = dimensions.values[entry];
      with_bases += value * bases[point];
      while (points.indices[cursors[point]] < j) ++cursors[point];
      for (Index other = cursors[point], end = points.starts[point + 1]; other < end; ++other)
        column[points.indices[other]] += value * points.values[other];
    }
    u[j] += with_bases;
    double* total = &gram(0, j);
    for (Index i = j; i < gram.rows; ++i) total[i] += std::exchange(column[i], 0.0);
  }
}

}  // namespace

Matrix<double> SparseCloud::gram(Index points_per_band, int threads) const {
  const Side &points = points_are_lines_ ? lines_ : indices_,
             &dimensions = points_are_lines_ ? indices_ : lines_;
  const Index m = std::ssize(dimensions.scale), count = std::ssize(points.scale);
  auto result = Matrix<double>::aligned(m, m);
  set_zero(result.view());
  Vector u(m);
  double base_squares = 0;
  LineStore store, turned;
  for_each_piece({0, count}, points_per_band, [&](Range band) {
    const Range own = points_are_lines_ ? band : Range{0, m};
    const Range window = points_are_lines_ ? Range{0, m} : band;
    Lines lines = points_are_lines_ ? matrix_.read(own, store) : matrix_.read(own, window, store);
    mend(lines, own.begin, window.begin, store);
    double* values = store.own_values(lines);
    for (Index line = 0; line < lines.count; ++line)
      for (Index entry = lines.starts[line]; entry < lines.starts[line + 1]; ++entry)
        values[entry] *=
            lines_.scale[own.begin + line] * indices_.scale[window.begin + lines.indices[entry]];
    turned.transpose(lines, window.size());

    const double entries = static_cast<double>(lines.starts[lines.count]);
    const int workers = workers_for(20 * entries * (4 + entries / band.size()), m, threads);
    parallel_for(workers, [&](int worker) {
      add_band(points_are_lines_ ? lines : turned.lines(),
               points_are_lines_ ? turned.lines() : lines, &points.base[band.begin], worker,
               workers, result.view(), u);
    });
    double sum = 0;
    for (Index i = band.begin; i < band.end; ++i) sum += points.base[i] * points.base[i];
    base_squares += sum;
  });
  const Vector& a = dimensions.base;
  for (Index i = 0; i < m; ++i) u[i] += a[i] * base_squares / 2;
  for (Index j = 0; j < m; ++j)
    for (Index i = j; i < m; ++i) result(i, j) += u[i] * a[j] + a[i] * u[j];
  mirror_lower_triangle(result.view());
  return result;
}

}  // namespace loadstone
