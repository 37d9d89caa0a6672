#include "sparse/sparse_cloud.hpp"

#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

/// Zeros, with rows of whole cache lines.
Matrix<double> thin_matrix(Index rows, Index vectors) {
  return Matrix<double>::zeros(rows, (vectors + 7) / 8 * 8, Order::row_major);
}

}  // namespace

SparseCloud::SparseCloud(const Compressed& matrix, const std::vector<Index>& stored,
                         const Cloud& cloud)
    : matrix_(matrix), points_are_lines_(cloud.points_are_contiguous()) {
  const Index n = matrix.view().rows, p = matrix.view().cols;
  Side &rows = matrix.by_row() ? lines_ : indices_, &cols = matrix.by_row() ? indices_ : lines_;
  rows.scale.assign(cloud.row_factors().begin(), cloud.row_factors().end());
  rows.scale.resize(n, 1.0);
  rows.base = rows.scale;
  const Standardization& z = cloud.standardization();
  const bool mends = cloud.fills_missing() || std::count(stored.begin(), stored.end(), n) > 0;
  for (Index j = 0; j < p; ++j) {
    const double shift = stored[j] == n ? z.center[j] : 0;
    const double base = (shift - z.center[j]) * z.multiplier[j] + z.offset[j];
    cols.scale.push_back(z.multiplier[j] * cloud.factor());
    cols.base.push_back(base * cloud.factor());
    cancels_ |= stored[j] > 0 && std::abs(base * cloud.factor()) > 2048;
    if (!mends) continue;
    shift_.push_back(shift);
    stand_in_.push_back(cloud.fills_missing() ? (z.fill[j] - base) / z.multiplier[j] : NAN);
  }
}

void SparseCloud::mend(Lines& lines, Index first, Index offset, LineStore& store) const {
  if (shift_.empty()) return;
  double* values = store.own_values(lines);
  for (Index line = 0; line < lines.count; ++line) {
    for (Index entry = lines.starts[line]; entry < lines.starts[line + 1]; ++entry) {
      const Index j = matrix_.by_row() ? offset + lines.indices[entry] : first + line;
      values[entry] = std::isnan(values[entry]) ? stand_in_[j] : values[entry] - shift_[j];
    }
  }
}

template <class Visit>
void SparseCloud::for_each_batch(int workers, Visit&& visit) const {
  parallel_for(workers, [&](int worker) {
    LineStore store;
    matrix_.for_each_batch(matrix_.share(worker, workers), [&](Range batch) {
      Lines lines = matrix_.read(batch, store);
      mend(lines, batch.begin, 0, store);
      visit(worker, lines, batch.begin);
    });
  });
}

/// One pass, with Z's lines as the rows of B. Given x, it finds B·x and writes that to `per_line`
/// if there is one. Given `sums`, it writes Bᵀ times B·x, or without x times `per_line`.
void SparseCloud::sweep(const View<const double>* x, const View<double>* per_line,
                        const View<double>* sums, int threads) const {
  const Index vectors = x ? x->cols : sums->cols, length = matrix_.length();
  Matrix<double> scaled = thin_matrix(x ? length : 0, vectors);
  const Index width = scaled.cols();
  Vector base_dot_x(width);
  for (Index i = 0; i < scaled.rows(); ++i) {
    for (Index j = 0; j < vectors; ++j) {
      scaled(i, j) = indices_.scale[i] * (*x)(i, j);
      base_dot_x[j] += indices_.base[i] * (*x)(i, j);
    }
  }
  // Each worker has sums of its own, which must be worth their memory and the time to add them.
  const Index parts = sums ? 1 + matrix_.entries() / (4 * length) : matrix_.lines();
  const int workers = workers_for(10.0 * width * matrix_.entries(), parts, threads);
  struct Worker {
    Matrix<double> y, sums, base_dot_y;
  };
  std::vector<Worker> all(workers);
  for_each_batch(workers, [&](int worker, const Lines& lines, Index first) {
    Worker& own = all[worker];
    if (own.y.rows() == 0)
      own = {thin_matrix(256, vectors), thin_matrix(sums ? length : 0, vectors),
             thin_matrix(1, vectors)};
    if (x) kernels::active().gather(lines, scaled.view().data, width, own.y.view().data);
    for (Index line = 0; line < lines.count; ++line) {
      const double scale = lines_.scale[first + line], base = lines_.base[first + line];
      double *y = &own.y(line, 0), *base_dot_y = own.base_dot_y.view().data;
      for (Index j = 0; j < vectors; ++j)
        y[j] = x ? scale * y[j] + base * base_dot_x[j] : (*per_line)(first + line, j);
      for (Index j = 0; j < vectors && x && per_line; ++j) (*per_line)(first + line, j) = y[j];
      for (Index j = 0; j < vectors && sums; ++j) base_dot_y[j] += base * y[j], y[j] *= scale;
    }
    if (sums) kernels::active().scatter(lines, own.y.view().data, width, own.sums.view().data);
  });
  if (!sums) return;
  set_zero(*sums);
  for (const Worker& own : all)
    for (Index i = 0; i < own.sums.rows(); ++i)
      for (Index j = 0; j < vectors; ++j)
        (*sums)(i, j) +=
            indices_.scale[i] * own.sums(i, j) + indices_.base[i] * own.base_dot_y(0, j);
}

void SparseCloud::project(View<const double> axes, View<double> coordinates, int threads) const {
  for_each_piece({0, coordinates.cols}, 32, [&](Range some) {
    const View<const double> x = axes.col_block(some);
    const View<double> out = coordinates.col_block(some);
    if (points_are_lines_) return sweep(&x, &out, nullptr, threads);
    auto given = Matrix<double>::copy_of(x, Order::row_major);
    const View<double> per_line = given.view();
    sweep(nullptr, &per_line, &out, threads);
  });
}

void SparseCloud::apply(View<const double> x, View<double> y, int threads) const {
  if (points_are_lines_) return sweep(&x, nullptr, &y, threads);
  Matrix<double> coordinates(matrix_.length(), x.cols, Order::row_major);
  project(x, coordinates.view(), threads);
  const View<const double> found = coordinates.view();
  sweep(&found, &y, nullptr, threads);
}

void SparseCloud::row_squares(double* sums, int threads) const {
  const bool by_row = matrix_.by_row();
  const Side &rows = by_row ? lines_ : indices_, &cols = by_row ? indices_ : lines_;
  const Index n = std::ssize(rows.scale);
  // Each row starts from the squares of a row of zeros, and each entry replaces its own.
  double of_zeros = 0;
  for (double base : cols.base) of_zeros += base * base;
  const int workers = workers_for(100.0 * matrix_.entries(), 1 + matrix_.entries() / n, threads);
  std::vector<Vector> changes(by_row ? 1 : workers, Vector(n));
  for_each_batch(workers, [&](int worker, const Lines& lines, Index first) {
    double* own = changes[by_row ? 0 : worker].data();
    for (Index line = 0; line < lines.count; ++line) {
      double along_line = 0;
      for (Index entry = lines.starts[line]; entry < lines.starts[line + 1]; ++entry) {
        const Index j = by_row ? lines.indices[entry] : first + line;
        const double step = lines.values[entry] * cols.scale[j];
        (by_row ? along_line : own[lines.indices[entry]]) += step * (step + 2 * cols.base[j]);
      }
      if (by_row) own[first + line] = along_line;
    }
  });
  for (Index i = 0; i < n; ++i) {
    double sum = of_zeros;
    for (const Vector& part : changes) sum += part[i];
    sums[i] = sum <= 1e-14 * of_zeros ? 0 : sum * rows.scale[i] * rows.scale[i];
  }
}

}  // namespace loadstone
