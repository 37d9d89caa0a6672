// A sparse cloud's products in float32, on the caller's arrays in place. A sum in float32 takes a
// few thousand terms at most, and is then added to one in float64.
#include "parallel/parallel_for.hpp"
#include "sparse/sparse_cloud.hpp"
#include "sparse/thin.hpp"

namespace loadstone {
namespace {

constexpr Index most_terms = 4096;

/// Returns how many lines to scatter between additions to the float64 sums, to make those cheap.
double lines_per_sum(const Compressed& matrix) {
  return std::max(2048.0, 8.0 * matrix.length() * matrix.lines() / (matrix.entries() + 1));
}

/// Adds float32 sums to their totals, and clears them.
void flush(View<float> sums, View<double> totals) {
  for (Index i = 0, size = sums.rows * sums.cols; i < size; ++i)
    totals.data[i] += std::exchange(sums.data[i], 0.0f);
}

}  // namespace

bool SparseCloud::suits_float(const Compressed& matrix, const Cloud& cloud) {
  if (!matrix.holds_floats() || cloud.fills_missing()) return false;
  // Centring after a product cancels the digits of a large mean, and extreme units overflow. The
  // cloud's largest standard deviation is about 1.
  const Standardization& z = cloud.standardization();
  for (std::size_t j = 0; j < z.center.size(); ++j) {
    const double scale = z.multiplier[j] * cloud.factor();
    const double base = z.offset[j] * cloud.factor() - scale * z.center[j];
    if (!(std::abs(base) <= 16 && scale <= 1e12 && (scale >= 1e-12 || scale == 0))) return false;
  }
  return cloud.points_are_contiguous() ? lines_per_sum(matrix) <= most_terms
                                       : matrix.entries() <= most_terms * matrix.length();
}

void SparseCloud::project_in_float(View<const double> axes, View<double> coordinates,
                                   double* row_squares, const Windows* windows, int threads) const {
  // The axes of one pass, or a window's coordinates, should fit the L2 cache.
  const Index step = windows || axes.rows > 8192 ? 16 : axes.rows > 4096 ? 32 : 64;
  for_each_piece({0, coordinates.cols}, step, [&](Range batch) {
    const auto input = scale_input<float>(axes.col_block(batch));
    const float* x = input.first.view().data;
    const Index width = input.first.cols();
    const int workers = workers_for_pass(width, windows ? windows->count() : points_.size, threads);
    parallel_for(workers, [&](int worker) {
      Buffer buffer;
      const auto score = [&](Range points, auto&& multiply) {
        const View<float> y = thin_zeros<float>(buffer, points.size(), width);
        multiply(y.data);
        write_coordinates<float>(points, y, input.second, coordinates.block(points, batch));
        check_interrupt();
      };
      if (!windows) {
        return for_each_piece(matrix_.share(worker, workers), 256, [&](Range piece) {
          with_stored_lines(matrix_, piece, [&](const auto& kernel, const auto& lines) {
            score(piece, [&](float* y) { kernel.gather(lines, x, width, y); });
          });
        });
      }
      for_each_piece(share(windows->count(), worker, workers), 1, [&](Range one) {
        with_stored_lines(matrix_, *windows, one.begin, [&](const auto& kernel, const auto& lines) {
          score(windows->indices(one.begin), [&](float* y) { kernel.scatter(lines, x, width, y); });
        });
      });
    });
  });
  if (row_squares) sum_row_squares(row_squares, threads);
}

void SparseCloud::apply_in_float(View<const double> x, View<double> y, const Windows* windows,
                                 int threads) const {
  const auto input = scale_input<float>(x);
  const float* scaled = input.first.view().data;
  const Index width = input.first.cols();
  const std::vector<float> base_dot_x(input.second.begin(), input.second.end());
  const Index parts = windows ? windows->count() : 1 + matrix_.entries() / (4 * x.rows);
  const int workers = workers_for_pass(width, parts, threads);
  std::vector<Matrix<double>> totals = thin_sums(workers, x.rows + 1, width);

  parallel_for(workers, [&](int worker) {
    Buffer buffer, window_buffer;
    const View<double> total = totals[worker].view();
    const View<float> sums = thin_zeros<float>(buffer, x.rows + 1, width);
    if (!windows) {
      const auto step = static_cast<Index>(lines_per_sum(matrix_));
      return for_each_piece(matrix_.share(worker, workers), step, [&](Range piece) {
        const kernels::Middle<float> middle{points_.scales ? points_.scales + piece.begin : nullptr,
                                            points_.bases ? points_.bases + piece.begin : nullptr,
                                            base_dot_x.data(), &sums(x.rows, 0)};
        with_stored_lines(matrix_, piece, [&](const auto& kernel, const auto& lines) {
          kernel.gather_and_scatter(lines, scaled, middle, width, sums.data);
        });
        flush(sums, total);
        check_interrupt();
      });
    }
    for_each_piece(share(windows->count(), worker, workers), 1, [&](Range one) {
      const Range points = windows->indices(one.begin);
      const View<float> middle = thin_zeros<float>(window_buffer, points.size(), width);
      with_stored_lines(matrix_, *windows, one.begin, [&](const auto& kernel, const auto& lines) {
        kernel.scatter(lines, scaled, width, middle.data);
        scale_middle(points, input.second, middle, &total(x.rows, 0));
        kernel.gather(lines, middle.data, width, sums.data);
      });
      flush(sums, total);
      check_interrupt();
    });
  });
  scale_output(sum_matrices(std::move(totals)), y);
}

}  // namespace loadstone
