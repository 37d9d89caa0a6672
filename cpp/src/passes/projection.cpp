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
  // With many axes the sums outgrow the L1 cache, so more terms are added to them at a time.
  if (!cloud.points_are_contiguous() && axes >= 48) return {even_size(128), 384};
  const Index dimensions = even_size(cloud.points_are_contiguous() ? 1024 : 32);
  return {dimensions, std::clamp<Index>(16384 / dimensions / 24 * 24, 24, 960)};
}

template <class T>
void write_scaled(View<T> from, double factor, View<double> to) {
  if (from.order() == Order::row_major) from = from.transposed(), to = to.transposed();
  for (Index j = 0; j < from.cols; ++j) {
    const T* column = &from(0, j);
    if (to.row_stride == 1 && from.rows >= 16)
      kernels::cells<T>(from).scale(column, from.rows, factor, &to(0, j));
    else
      for (Index i = 0; i < from.rows; ++i) to(i, j) = factor * column[i];
  }
}

/// Copies the cells, and says whether they are all finite.
bool write_finite(View<float> from, View<float> to) {
  if (from.order() == Order::row_major) from = from.transposed(), to = to.transposed();
  if (to.row_stride == 1) return kernels::active().copy_finite(from, to);
  copy(from, to);
  return kernels::active().copy_finite(from, from);
}

/// Computes the coordinates of the points in `piece`, and prefetches those in `next`.
template <class T>
void project_piece(const Cloud& cloud, Cloud::Reader<T>& reader, Range piece, Range next,
                   Index step, View<const T> axes, const T* intercepts, View<T> out,
                   double* row_squares) {
  const Range all{0, cloud.dimension()};
  const bool of_rows = cloud.points() == Points::rows;
  if (row_squares && of_rows) std::fill(row_squares + piece.begin, row_squares + piece.end, 0.0);
  if (!intercepts) set_zero(out);
  for (Index i = 0; intercepts && i < out.rows; ++i) std::copy_n(intercepts, out.cols, &out(i, 0));
  for_each_piece(all, step, [&](Range dimensions) {
    const View<const T> a =
        intercepts ? reader.read_raw(dimensions, piece) : reader.read(dimensions, piece);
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

/// Projects the ranges of points that claim() returns, up to an empty one. Each block of
/// coordinates goes to write(piece, block), which returns false to stop.
template <class T, class Claim, class Write>
void project_points(const Cloud& cloud, View<const T> axes, const T* intercepts,
                    double* row_squares, Claim claim, Write write) {
  const BlockShape shape = block_shape(cloud, axes.cols);
  Cloud::Reader<T> reader(cloud);
  Buffer buffer;
  Range left{};
  const auto take_piece = [&] {
    if (left.size() <= 0) left = claim();
    const Range piece{left.begin, std::min(left.begin + shape.points, left.end)};
    left.begin = piece.end;
    return piece;
  };
  for (Range piece = take_piece(), next; piece.size() > 0; piece = next) {
    next = take_piece();
    const View<T> block =
        buffer.aligned_matrix<T>(piece.size(), axes.cols, coordinate_order(cloud));
    project_piece(cloud, reader, piece, next, shape.dimensions, axes, intercepts, block,
                  row_squares);
    if (!write(piece, block)) return;
  }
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

template <class T>
void project(const Cloud& cloud, View<const T> axes, View<double> coordinates, double* row_squares,
             int threads, double factor) {
  if (const StoragePasses* passes = cloud.source().storage_passes()) {
    auto dense_axes = Matrix<double>::copy_of(axes.col_block({0, coordinates.cols}));
    if ((std::is_same_v<T, float> &&
         passes->project_in_float(cloud, dense_axes.view(), coordinates, row_squares, threads)) ||
        passes->project(cloud, dense_axes.view(), coordinates, row_squares, threads)) {
      if (factor != 1) scale_columns(coordinates, Vector(coordinates.cols, factor));
      return;
    }
  }
  const int workers = workers_for(projection_cost(cloud, axes.cols), cloud.count(), threads);
  // In the cloud of columns every worker sees every row, and so needs sums of its own.
  const bool shared_rows = row_squares && cloud.points() == Points::columns;
  std::vector<Vector> partial(shared_rows ? workers : 0, Vector(shared_rows ? axes.rows : 0));

  parallel_for(workers, [&](int worker) {
    Range points = share(cloud.count(), worker, workers);
    project_points<T>(
        cloud, axes, nullptr, shared_rows ? partial[worker].data() : row_squares,
        [&] { return std::exchange(points, {}); },
        [&](Range piece, View<T> block) {
          write_scaled(block.col_block({0, coordinates.cols}), factor,
                       coordinates.row_block(piece));
          return true;
        });
  });
  if (!shared_rows) return;
  std::fill_n(row_squares, axes.rows, 0.0);
  for (const Vector& part : partial)
    for (Index i = 0; i < axes.rows; ++i) row_squares[i] += part[i];
}

bool project_in_float(const Cloud& cloud, View<const float> axes, View<float> coordinates,
                      int threads, const float* intercepts) {
  const Index count = cloud.count(), step = block_shape(cloud, axes.cols).points;
  const int workers = workers_for(projection_cost(cloud, axes.cols / 2), count / step, threads);
  // Workers claim runs of whole blocks, so one that starts late does less, and no result changes.
  const Index run = step * (count / step / (32 * workers) + 1);
  std::atomic<Index> claimed = 0;
  std::atomic<bool> is_finite = true;
  const auto claim = [&] {
    const Index begin = std::min(claimed.fetch_add(run), count);
    return Range{begin, std::min(begin + run, count)};
  };
  parallel_for(workers, [&](int) {
    project_points(cloud, axes, intercepts, nullptr, claim, [&](Range piece, View<float> block) {
      if (!write_finite(block.col_block({0, coordinates.cols}), coordinates.row_block(piece)))
        is_finite = false;
      return is_finite.load();
    });
  });
  return is_finite;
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
template void project(const Cloud&, View<const float>, View<double>, double*, int, double);
template void project(const Cloud&, View<const double>, View<double>, double*, int, double);

}  // namespace loadstone
