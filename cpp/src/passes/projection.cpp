#include "passes/projection.hpp"

#include "data/scan.hpp"
#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

struct BlockShape {
  Index dimensions, points;
};

BlockShape block_shape(const Cloud& cloud, Index axes) {
  const Index m = cloud.dimension();
  const auto even = [&](Index most) { return (m - 1) / ((m - 1) / most + 1) + 1; };
  if (std::min(axes, m) >= least_blas_side()) return {even(512), 1024};
  const Index dimensions = even(cloud.points_are_contiguous() ? 1024 : 32);
  return {dimensions, std::clamp<Index>(16384 / dimensions / 24 * 24, 24, 960)};
}

void project_points(const Cloud& cloud, Range points, View<const double> axes,
                    View<double> coordinates, double* row_squares) {
  const Range all{0, cloud.dimension()};
  const BlockShape shape = block_shape(cloud, axes.cols);
  Cloud::Reader<double> reader(cloud);
  for_each_piece(points, shape.points, [&](Range piece) {
    const View<double> out = coordinates.row_block(piece);
    set_zero(out);
    if (row_squares && cloud.points() == Points::rows)
      std::fill(row_squares + piece.begin, row_squares + piece.end, 0.0);
    for_each_piece(all, shape.dimensions, [&](Range dimensions) {
      const View<const double> a = reader.read(dimensions, piece);
      const double madds = static_cast<double>(a.rows) * a.cols * axes.cols;
      Lookahead ahead =
          dimensions.end < all.end
              ? cloud.lookahead(next_piece(dimensions, all), piece, madds)
              : cloud.lookahead({0, shape.dimensions}, next_piece(piece, points), madds);
      multiply_add(a.transposed(), axes.row_block(dimensions), out, &ahead);
      if (!row_squares) return;
      if (cloud.points() == Points::rows)
        kernels::active().add_row_squares(a.transposed(), row_squares + piece.begin);
      else
        kernels::active().add_row_squares(a, row_squares + dimensions.begin);
    });
  });
}

}  // namespace

Order axis_order(Index dimension, Index axes) {
  // Dot products pay a fixed price for each result; sums of columns round up to whole vectors.
  constexpr Index lanes = 8, price_of_a_dot = 40;
  const Index rounded = (axes + lanes - 1) / lanes * lanes;
  return axes * (dimension + price_of_a_dot) < rounded * dimension ? Order::column_major
                                                                   : Order::row_major;
}

void project(const Cloud& cloud, View<const double> axes, View<double> coordinates,
             double* row_squares, int threads) {
  const double cost = cloud.cells() * (cost_of_cell(cloud.source()) + 2.0 * axes.cols);
  const int workers = workers_for(cost, cloud.count(), threads);
  Matrix<double> arranged;
  if (const Order best = axis_order(axes.rows, axes.cols); cloud.count() >= 64) {
    copy(axes, arranged.reshape(axes.rows, axes.cols, best));
    axes = arranged.view();
  }
  // In the cloud of columns every worker sees every row, and so needs sums of its own.
  const bool shared_rows = row_squares && cloud.points() == Points::columns;
  std::vector<Vector> partial(shared_rows ? workers : 0, Vector(shared_rows ? axes.rows : 0));

  parallel_for(workers, [&](int worker) {
    project_points(cloud, share(cloud.count(), worker, workers), axes, coordinates,
                   shared_rows ? partial[worker].data() : row_squares);
  });
  if (!shared_rows) return;
  std::fill_n(row_squares, axes.rows, 0.0);
  for (const Vector& part : partial)
    for (Index i = 0; i < axes.rows; ++i) row_squares[i] += part[i];
}

}  // namespace loadstone
