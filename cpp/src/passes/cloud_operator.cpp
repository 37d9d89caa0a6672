#include "passes/cloud_operator.hpp"

#include "data/scan.hpp"
#include "data/storage_passes.hpp"
#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

template <class T>
Index points_per_block(const Cloud& cloud) {
  const Index fit_in_cache = (192 << 10) / (cloud.dimension() * sizeof(T));
  // If the points are not contiguous, a block needs several cache lines of them to be read quickly.
  const Index multiple = cloud.points_are_contiguous() ? 24 : 384 / sizeof(T);
  return std::max(multiple, std::min<Index>(fit_in_cache, 512) / multiple * multiple);
}

/// Chooses the storage order of x and of the coordinates. Row-major selects the kernel that
/// broadcasts the data's values, which needs no alignment but enough columns to fill its vectors.
template <class T>
Order order_of_vectors(const Cloud& cloud, Index vectors) {
  const Index lanes = kernels::active().vector_bytes / Index{sizeof(T)};
  const Index padded = (vectors + lanes - 1) / lanes * lanes;
  return cloud.points_are_contiguous() && 4 * vectors >= 3 * padded && vectors >= lanes
             ? Order::row_major
             : Order::column_major;
}

}  // namespace

template <class T>
double CloudOperator<T>::cost(Index vectors) const {
  const double arithmetic = 4.0 * vectors * sizeof(T) / sizeof(double);
  const double stride_penalty = cloud_.points_are_contiguous() ? 1 : 1.25;
  const double standardizing = deferred_ && cloud_.source().in_place() ? 0.75 : 1;
  const double dense = cloud_.cells() * (cost_of_cell(cloud_.source()) + arithmetic) *
                       stride_penalty * standardizing;
  const StoragePasses* passes = cloud_.source().storage_passes();
  return passes ? passes->apply_cost(cloud_, vectors, dense) : dense;
}

template <class T>
Index CloudOperator<T>::vectors_per_product() const {
  const StoragePasses* passes = cloud_.source().storage_passes();
  return passes ? passes->vectors_per_product() : SymmetricOperator::vectors_per_product();
}

template <class T>
void CloudOperator<T>::apply_to_points(Range points, Worker& worker) const {
  const Index m = size(), vectors = x_.cols(), step = points_per_block<T>(cloud_);
  // A block has too few points for dot products over them, so vectors then run across x's columns.
  const Order order = cloud_.points_are_contiguous() ? Order::column_major : Order::row_major;
  const View<T> partial_sum = worker.partial_sum.reshape(m, vectors, order);
  set_zero(worker.total.reshape(m, vectors));
  worker.b_dot_y.assign(vectors, 0);
  constexpr Index blocks_per_sum = 64;
  for_each_piece(points, step * blocks_per_sum, [&](Range chunk) {
    set_zero(partial_sum);
    for_each_piece(chunk, step, [&](Range piece) {
      const View<const T> a =
          deferred_ ? worker.reader.read_raw({0, m}, piece) : worker.reader.read({0, m}, piece);
      Lookahead ahead =
          cloud_.lookahead({0, m}, next_piece(piece, points), 2.0 * m * vectors * piece.size());
      const View<T> coordinates =
          worker.coordinates.reshape(piece.size(), vectors, x_.view().order());
      set_zero(coordinates);
      multiply_add(a.transposed(), x_.view(), coordinates, &ahead);
      if (deferred_) deferred_->scale_middle(piece, a_dot_x_, coordinates, worker.b_dot_y);
      copy(coordinates, worker.reordered.reshape(piece.size(), vectors, order));
      multiply_add(a, worker.reordered.view(), partial_sum, &ahead);
    });
    add(partial_sum, worker.total.view());
  });
  if (deferred_) deferred_->scale_output(worker.b_dot_y, worker.total.view());
}

template <class T>
void CloudOperator<T>::apply(View<const double> x, View<double> y) {
  if (const StoragePasses* passes = cloud_.source().storage_passes())
    return passes->apply(cloud_, x, y, std::is_same_v<T, float>, threads_);
  // Each worker holds blocks of its own, which must stay small beside the data.
  const Index parts = cloud_.count() / (8 * (points_per_block<T>(cloud_) + 2 * x.cols));
  const int workers = workers_for(cost(x.cols), std::max<Index>(parts, 2), threads_);
  while (std::ssize(workers_) < workers)
    workers_.push_back({Cloud::Reader<T>(cloud_), {}, {}, {}, {}, {}});
  x_.reshape(x.rows, x.cols, order_of_vectors<T>(cloud_, x.cols));
  if (deferred_)
    a_dot_x_ = deferred_->scale_input(x, x_.view());
  else
    copy(x, x_.view());
  parallel_for(workers, [&](int worker) {
    apply_to_points(share(cloud_.count(), worker, workers), workers_[worker]);
  });
  set_zero(y);
  for (int worker = 0; worker < workers; ++worker) add(workers_[worker].total.view(), y);
}

template class CloudOperator<float>;
template class CloudOperator<double>;

}  // namespace loadstone
