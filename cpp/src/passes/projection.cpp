#include "passes/projection.hpp"

#include "data/scan.hpp"
#include "data/storage_passes.hpp"
#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

struct BlockShape {
  Index dimensions, points;
};

BlockShape block_shape(const Cloud& cloud, Index axes) {
  const Index m = cloud.dimension();
  const auto even_size = [&](Index limit) { return (m - 1) / ((m - 1) / limit + 1) + 1; };
  if (std::min(axes, m) >= min_blas_dimension()) return {even_size(512), 1024};
  const Index dimensions = even_size(cloud.points_are_contiguous() ? 1024 : 32);
  return {dimensions, std::clamp<Index>(16384 / dimensions / 24 * 24, 24, 960)};
}

template <class T, class Out>
void write_scaled(View<T> from, double factor, View<Out> to) {
  if (from.order() == Order::row_major) from = from.transposed(), to = to.transposed();
  for (Index j = 0; j < from.cols; ++j) {
    const T* column = &from(0, j);
    if constexpr (std::is_same_v<Out, double>) {
      if (to.row_stride == 1 && from.rows >= 16) {
        kernels::cells<T>(from).scale(column, from.rows, factor, &to(0, j));
        continue;
      }
    }
    for (Index i = 0; i < from.rows; ++i) to(i, j) = static_cast<Out>(factor) * column[i];
  }
}

/// Computes the coordinates of the points in `piece`, and prefetches those in `next`.
template <class T>
void project_piece(const Cloud& cloud, Cloud::Reader<T>& reader, Range piece, Range next,
                   Index step, View<const T> axes, View<T> out, double* row_squares) {
  const Range all{0, cloud.dimension()};
  const bool of_rows = cloud.points() == Points::rows;
  if (row_squares && of_rows) std::fill(row_squares + piece.begin, row_squares + piece.end, 0.0);
  set_zero(out);
  for_each_piece(all, step, [&](Range dimensions) {
    const View<const T> a = reader.read(dimensions, piece);
    const double madds = static_cast<double>(a.rows) * a.cols * axes.cols;
    Lookahead ahead = dimensions.end < all.end
                          ? cloud.lookahead(next_piece(dimensions, all), piece, madds)
                          : cloud.lookahead({0, step}, next, madds);
    multiply_add(a.transposed(), axes.row_block(dimensions), out, &ahead);
    if (row_squares)
      kernels::cells(a).add_row_squares(of_rows ? a.transposed() : a,
                                        row_squares + (of_rows ? piece : dimensions).begin);
  });
}

template <class T, class Out>
void project_points(const Cloud& cloud, Range points, View<const T> axes, double factor,
                    View<Out> coordinates, double* row_squares) {
  const BlockShape shape = block_shape(cloud, axes.cols);
  Cloud::Reader<T> reader(cloud);
  Buffer buffer;
  for_each_piece(points, shape.points, [&](Range piece) {
    const View<T> block =
        buffer.aligned_matrix<T>(piece.size(), axes.cols, coordinate_order(cloud));
    project_piece(cloud, reader, piece, next_piece(piece, points), shape.dimensions, axes, block,
                  row_squares);
    write_scaled(block.col_block({0, coordinates.cols}), factor, coordinates.row_block(piece));
  });
}

}  // namespace

template <class T>
Matrix<T> arranged_axes(View<const double> axes, bool points_are_contiguous) {
  // `by_dots` has a fixed cost for each result, and `by_columns` pays for whole SIMD vectors.
  const Index lanes = kernels::active().vector_bytes / Index{sizeof(T)};
  const Index padded = (axes.cols + lanes - 1) / lanes * lanes, dot_overhead = 6 * lanes;
  const bool by_dots = axes.cols * (axes.rows + dot_overhead) < padded * axes.rows;
  const bool across_axes = points_are_contiguous && !by_dots;
  auto arranged = Matrix<T>::aligned(axes.rows, across_axes ? padded : axes.cols,
                                     by_dots ? Order::column_major : Order::row_major);
  set_zero(arranged.view().col_block({axes.cols, arranged.cols()}));
  copy(axes, arranged.view().col_block({0, axes.cols}));
  return arranged;
}

template <class T, class Out>
void project(const Cloud& cloud, View<const T> axes, View<Out> coordinates, double* row_squares,
             int threads, double factor) {
  if constexpr (std::is_same_v<Out, double>) {
    if (const StoragePasses* passes = cloud.source().storage_passes()) {
      auto dense_axes = Matrix<double>::copy_of(axes.col_block({0, coordinates.cols}));
      if (passes->project(cloud, dense_axes.view(), coordinates, row_squares, threads)) {
        if (factor != 1) scale_columns(coordinates, Vector(coordinates.cols, factor));
        return;
      }
    }
  }
  const int workers = workers_for(projection_cost(cloud, axes.cols), cloud.count(), threads);
  // In the cloud of columns every worker sees every row, and so needs sums of its own.
  const bool shared_rows = row_squares && cloud.points() == Points::columns;
  std::vector<Vector> partial(shared_rows ? workers : 0, Vector(shared_rows ? axes.rows : 0));

  parallel_for(workers, [&](int worker) {
    project_points(cloud, share(cloud.count(), worker, workers), axes, factor, coordinates,
                   shared_rows ? partial[worker].data() : row_squares);
  });
  if (!shared_rows) return;
  std::fill_n(row_squares, axes.rows, 0.0);
  for (const Vector& part : partial)
    for (Index i = 0; i < axes.rows; ++i) row_squares[i] += part[i];
}

Matrix<double> coordinates(const Cloud& cloud, View<const double> axes, int threads,
                           double* row_squares, Order order) {
  Matrix<double> result(cloud.count(), axes.cols, order);
  project<double>(cloud, arranged_axes<double>(axes, cloud.points_are_contiguous()).view(),
                  result.view(), row_squares, threads);
  return result;
}

double projection_cost(const Cloud& cloud, Index axes) {
  const double dense = cloud.cells() * (cost_of_cell(cloud.source()) + 2.0 * axes);
  const StoragePasses* passes = cloud.source().storage_passes();
  return passes ? passes->apply_cost(cloud, axes, 2 * dense) / 2 : dense;
}

template Matrix<float> arranged_axes(View<const double>, bool);
template Matrix<double> arranged_axes(View<const double>, bool);
template void project(const Cloud&, View<const float>, View<float>, double*, int, double);
template void project(const Cloud&, View<const float>, View<double>, double*, int, double);
template void project(const Cloud&, View<const double>, View<double>, double*, int, double);

}  // namespace loadstone
