// A sparse cloud's products with a few vectors: the projection, and the operator A·Aᵀ.
#include "parallel/parallel_for.hpp"
#include "sparse/sparse_cloud.hpp"
#include "sparse/thin.hpp"

namespace loadstone {

void SparseCloud::to_points(const Band& band, View<const double> from, View<double> to) const {
  const auto& kernel = kernels::sparse_products<double, std::int32_t>();
  (points_are_lines_ ? kernel.gather : kernel.scatter)(band.lines, from.data, to.cols, to.data);
}

void SparseCloud::to_dimensions(const Band& band, View<const double> from, View<double> to) const {
  const auto& kernel = kernels::sparse_products<double, std::int32_t>();
  (points_are_lines_ ? kernel.scatter : kernel.gather)(band.lines, from.data, to.cols, to.data);
}

template <class T>
std::pair<Matrix<T>, Vector> SparseCloud::scale_input(View<const double> x) const {
  auto scaled = Matrix<T>::zeros(x.rows, padded_width<T>(x.cols), Order::row_major);
  Vector base_dot_x(scaled.cols());
  for (Index i = 0; i < x.rows; ++i) {
    for (Index j = 0; j < x.cols; ++j) {
      scaled(i, j) = static_cast<T>(dimensions_.scale(i) * x(i, j));
      base_dot_x[j] += dimensions_.base(i) * x(i, j);
    }
  }
  return {std::move(scaled), std::move(base_dot_x)};
}

int SparseCloud::workers_for_pass(Index width, Index parts, int threads) const {
  return workers_for((80 + 10.0 * width) * (matrix_.entries() + 2 * points_.size), parts, threads);
}

void SparseCloud::add_squares(const Band& band, double* sums) const {
  const Lines& lines = band.lines;
  const auto change = [&](Index entry, Index j) {
    const double scaled = lines.values[entry] * columns_.scales[j];
    return scaled * (scaled + 2 * columns_.bases[j]);
  };
  if (!matrix_.by_row()) {
    return for_each_entry(lines, [&](Index line, Index entry) {
      sums[band.first_index + lines.indices[entry]] += change(entry, band.first_line + line);
    });
  }
  const auto term = [&](Index entry) {
    return change(entry, band.first_index + lines.indices[entry]);
  };
  if (lines.starts[lines.count] < 16 * lines.count)
    return for_each_entry(
        lines, [&](Index line, Index entry) { sums[band.first_line + line] += term(entry); });
  for (Index line = 0; line < lines.count; ++line) {
    double even = 0, odd = 0;  // Two chains hide the latency of an addition.
    Index entry = lines.starts[line];
    for (; entry + 1 < lines.ends[line]; entry += 2) even += term(entry), odd += term(entry + 1);
    sums[band.first_line + line] += even + odd + (entry < lines.ends[line] ? term(entry) : 0);
  }
}

// Each row's sum of squares is that of a row of zeros, plus the changes that its entries make.
void SparseCloud::finish_squares(Range rows, double* sums) const {
  const double zero_row = zero_row_squares_;
  for (Index i = rows.begin; i < rows.end; ++i) {
    const double sum = zero_row + sums[i];
    sums[i] = sum <= 1e-14 * zero_row ? 0 : sum * rows_.scale(i) * rows_.scale(i);
  }
}

void SparseCloud::sum_row_squares(double* squares, int threads) const {
  const int workers = workers_for_pass(1, 1 + matrix_.entries() / (4 * rows_.size), threads);
  // Workers that divide the columns all see every row, and so need sums of their own.
  std::vector<Vector> partial(matrix_.by_row() ? 0 : workers - 1, Vector(rows_.size));
  std::fill_n(squares, rows_.size, 0.0);
  for_each_batch(workers, 0, [&](int worker, const Band& band, LineStore&) {
    add_squares(band, worker == 0 || partial.empty() ? squares : partial[worker - 1].data());
  });
  for (const Vector& part : partial)
    for (Index i = 0; i < rows_.size; ++i) squares[i] += part[i];
  finish_squares({0, rows_.size}, squares);
}

template <class T>
void SparseCloud::write_coordinates(Range points, View<const T> y, const Vector& base_dot_x,
                                    View<double> out) const {
  const auto write = [&, factors = points_, shift = base_dot_x.data()](Index i, Index j) {
    const Index point = points.begin + i;
    out(i, j) = factors.scale(point) * y(i, j) + factors.base(point) * shift[j];
  };
  if (out.col_stride == 1 && out.cols > 4) {
    for (Index i = 0; i < out.rows; ++i)
      for (Index j = 0; j < out.cols; ++j) write(i, j);
    return;
  }
  for_each_piece({0, out.rows}, 128, [&](Range rows) {
    for (Index j = 0; j < out.cols; ++j)
      for (Index i = rows.begin; i < rows.end; ++i) write(i, j);
  });
}

void SparseCloud::project(View<const double> axes, View<double> coordinates, double* row_squares,
                          int threads) const {
  for_each_piece({0, coordinates.cols}, 32, [&](Range batch) {
    const auto input = scale_input<double>(axes.col_block(batch));
    const View<const double> x = input.first.view();
    const int workers = workers_for_pass(x.cols, points_.size, threads);
    double* squares = batch.begin == 0 ? row_squares : nullptr;
    // In the cloud of columns every worker sees every row, and so needs sums of its own.
    std::vector<Vector> partial(squares && !points_are_rows_ ? workers : 0);
    for (Vector& part : partial) part.resize(rows_.size);
    std::vector<Buffer> buffers(workers);
    for_each_band(workers, 0, x.cols, [&](int worker, const Band& band, LineStore&) {
      const View<double> y = thin_zeros<double>(buffers[worker], band.points.size(), x.cols);
      to_points(band, x, y);
      write_coordinates<double>(band.points, y, input.second,
                                coordinates.block(band.points, batch));
      if (!squares) return;
      if (!points_are_rows_) return add_squares(band, partial[worker].data());
      std::fill_n(squares + band.points.begin, band.points.size(), 0.0);
      add_squares(band, squares);
      finish_squares(band.points, squares);
    });
    if (partial.empty()) return;
    std::fill_n(squares, rows_.size, 0.0);
    for (const Vector& part : partial)
      for (Index i = 0; i < rows_.size; ++i) squares[i] += part[i];
    finish_squares({0, rows_.size}, squares);
  });
}

template <class T>
void SparseCloud::scale_middle(Range points, const Vector& base_dot_x, View<T> y,
                               double* base_dot_y) const {
  for (Index i = 0; i < y.rows; ++i) {
    const double scale = points_.scale(points.begin + i), base = points_.base(points.begin + i);
    T* row = &y(i, 0);
    for (Index j = 0; j < y.cols; ++j) {
      const double coordinate = scale * row[j] + base * base_dot_x[j];
      base_dot_y[j] += base * coordinate;
      row[j] = static_cast<T>(scale * coordinate);
    }
  }
}

Matrix<double> SparseCloud::sums_by_bands(View<const double> x, const Vector& base_dot_x,
                                          int threads) const {
  // Each worker has sums of its own, which must be worth their memory and the time to add them.
  const int workers = workers_for_pass(x.cols, 1 + matrix_.entries() / (4 * x.rows), threads);
  std::vector<Matrix<double>> sums = thin_sums(workers, x.rows + 1, x.cols);
  std::vector<Buffer> buffers(workers);
  for_each_band(workers, 0, x.cols, [&](int worker, const Band& band, LineStore&) {
    const View<double> y = thin_zeros<double>(buffers[worker], band.points.size(), x.cols);
    to_points(band, x, y);
    scale_middle(band.points, base_dot_x, y, &sums[worker](x.rows, 0));
    to_dimensions(band, y, sums[worker].view());
  });
  return sum_matrices(std::move(sums));
}

Matrix<double> SparseCloud::sums_by_lines(View<const double> x, const Vector& base_dot_x,
                                          int threads) const {
  const int workers = workers_for_pass(x.cols, 1 + matrix_.entries() / (4 * points_.size), threads);
  std::vector<Matrix<double>> parts = thin_sums(workers, points_.size, x.cols);
  for_each_batch(workers, 0, [&](int worker, const Band& band, LineStore&) {
    to_points(band, x.row_block({band.first_line, x.rows}), parts[worker].view());
  });
  Matrix<double> y = sum_matrices(std::move(parts));
  auto sums = Matrix<double>::zeros(x.rows + 1, x.cols, Order::row_major);
  scale_middle({0, points_.size}, base_dot_x, y.view(), &sums(x.rows, 0));
  for_each_batch(workers, 0, [&](int, const Band& band, LineStore&) {
    to_dimensions(band, y.view(), sums.view().row_block({band.first_line, x.rows}));
  });
  return sums;
}

void SparseCloud::apply(View<const double> x, View<double> y, int threads) const {
  const auto [scaled, base_dot_x] = scale_input<double>(x);
  // Windows keep the coordinates in cache, but read the matrix in short, scattered pieces.
  const bool by_lines = !points_are_lines_ && 8.0 * points_.size * scaled.cols() < 5e6;
  const Matrix<double> sums = by_lines ? sums_by_lines(scaled.view(), base_dot_x, threads)
                                       : sums_by_bands(scaled.view(), base_dot_x, threads);
  scale_output(sums, y);
}

void SparseCloud::scale_output(const Matrix<double>& sums, View<double> y) const {
  for (Index i = 0; i < y.rows; ++i)
    for (Index j = 0; j < y.cols; ++j)
      y(i, j) = dimensions_.scale(i) * sums(i, j) + dimensions_.base(i) * sums(y.rows, j);
}

template std::pair<Matrix<float>, Vector> SparseCloud::scale_input(View<const double>) const;
template void SparseCloud::scale_middle(Range, const Vector&, View<float>, double*) const;
template void SparseCloud::write_coordinates(Range, View<const float>, const Vector&,
                                             View<double>) const;

}  // namespace loadstone
