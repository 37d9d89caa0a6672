// A·Aᵀ for a sparse cloud. With A = S + a·bᵀ, where S is sparse and a and b are the bases,
//   A·Aᵀ = S·Sᵀ + u·aᵀ + a·uᵀ,  where u = S·b + a·(bᵀb)/2.
// S·Sᵀ is summed over bands of points, one column at a time so that it stays in cache (Gustavson).
#include "parallel/parallel_for.hpp"
#include "sparse/sparse_cloud.hpp"

namespace loadstone {
namespace {

/// Adds a band's products to columns `worker`, `worker + workers`, … of the lower triangle.
template <class Base>
void add_band(const Lines& points, const Lines& dimensions, Base base_of, int worker, int workers,
              View<double> gram, double* u) {
  Vector column(gram.rows);
  std::vector<Index> cursors(points.starts, points.starts + points.count);
  for (Index j = worker; j < gram.cols; j += workers) {
    if (dimensions.starts[j] == dimensions.starts[j + 1]) continue;
    double dot_with_bases = 0;
    for (Index entry = dimensions.starts[j]; entry < dimensions.starts[j + 1]; ++entry) {
      const Index point = dimensions.indices[entry];
      const double value = dimensions.values[entry];
      dot_with_bases += value * base_of(point);
      while (points.indices[cursors[point]] < j) ++cursors[point];
      for (Index other = cursors[point], end = points.starts[point + 1]; other < end; ++other)
        column[points.indices[other]] += value * points.values[other];
    }
    u[j] += dot_with_bases;
    double* total = &gram(0, j);
    for (Index i = j; i < gram.rows; ++i) total[i] += std::exchange(column[i], 0.0);
  }
}

}  // namespace

Matrix<double> SparseCloud::gram(Index points_per_band, int threads) const {
  const Index m = dimensions_.size;
  const auto entries = static_cast<double>(matrix_.entries());
  const int workers =
      workers_for(20 * entries * (40 + entries / points_.size), points_.size, threads);
  // The workers divide the points if each can have a small matrix, and otherwise divide the matrix.
  const int groups = 8.0 * m * m * workers <= 16e6 ? workers : 1;
  struct Group {
    Matrix<double> sums;
    Vector u;
    double base_squares = 0;
    LineStore transposed;
  };
  std::vector<Group> partials(groups);
  for (Group& group : partials) set_zero(group.sums.reshape(m, m)), group.u.resize(m);
  const Factors &line_factors = matrix_.by_row() ? rows_ : columns_,
                &index_factors = matrix_.by_row() ? columns_ : rows_;

  for_each_band(groups, points_per_band, 0, [&](int group, Band& band, LineStore& store) {
    Group& partial = partials[group];
    double* values = store.writable_values(band.lines);
    for_each_entry(band.lines, [&](Index line, Index entry) {
      values[entry] *= line_factors.scale(band.first_line + line) *
                       index_factors.scale(band.first_index + band.lines.indices[entry]);
    });
    partial.transposed.transpose(band.lines, points_are_lines_ ? m : band.points.size());
    const Lines transposed = partial.transposed.lines();
    const auto base_of = [&](Index point) { return points_.base(band.points.begin + point); };
    const int strips = static_cast<int>(std::min<Index>(workers / groups, m));
    parallel_for(strips, [&](int strip) {
      add_band(points_are_lines_ ? band.lines : transposed,
               points_are_lines_ ? transposed : band.lines, base_of, strip, strips,
               partial.sums.view(), partial.u.data());
    });
    double sum = 0;
    for (Index i = 0; i < band.points.size(); ++i) sum += base_of(i) * base_of(i);
    partial.base_squares += sum;
  });
  Group& total = partials[0];
  for (int group = 1; group < groups; ++group) {
    add(partials[group].sums.view(), total.sums.view());
    for (Index i = 0; i < m; ++i) total.u[i] += partials[group].u[i];
    total.base_squares += partials[group].base_squares;
  }
  Vector a(m);
  for (Index i = 0; i < m; ++i) {
    a[i] = dimensions_.base(i);
    total.u[i] += a[i] * total.base_squares / 2;
  }
  for (Index j = 0; j < m; ++j)
    for (Index i = j; i < m; ++i) total.sums(i, j) += total.u[i] * a[j] + a[i] * total.u[j];
  mirror_lower_triangle(total.sums.view());
  return std::move(total.sums);
}

}  // namespace loadstone
