#include <limits>

#include "loadstone/errors.hpp"
#include "loadstone/source.hpp"

namespace loadstone {
namespace {

/// Rows shorter than this do not fill the vector kernels, so they are read into columns.
constexpr Index shortest_useful_row = 12;

template <class T>
void blank_out(View<T> block, T code) {
  if (block.order() == Order::row_major) block = block.transposed();
  for (Index j = 0; j < block.cols; ++j) {
    T* run = &block(0, j);
    for (Index i = 0; i < block.rows; ++i)
      run[i] = run[i] == code ? std::numeric_limits<T>::quiet_NaN() : run[i];
  }
}

template <class T>
Runs runs_of(View<const T> block) {
  constexpr Index size = sizeof(T);
  if (block.row_stride != 1) block = block.transposed();
  if (block.row_stride != 1) return {};
  if (block.col_stride == block.rows) block = {block.data, block.rows * block.cols, 1};
  return {block.cols, block.rows * size, reinterpret_cast<std::intptr_t>(block.data),
          block.col_stride * size};
}

}  // namespace

DenseSource::DenseSource(std::vector<Cells> panels, std::optional<double> missing_value)
    : panels_(std::move(panels)), missing_value_(missing_value) {
  if (panels_.empty()) throw InputError("the data has no columns");
  Index cols = 0, cols_by_row = 0;
  for (const Cells& cells : panels_) {
    single_precision_ = single_precision_ && std::holds_alternative<View<const float>>(cells);
    std::visit(
        [&](auto panel) {
          if (panel_ends_.empty()) rows_ = panel.rows;
          if (panel.cols == 0) throw InputError("the data has no columns");
          if (panel.rows != rows_) throw InputError("the columns differ in length");
          const bool by_row =
              panel.rows == 1 || std::abs(panel.col_stride) < std::abs(panel.row_stride);
          if (by_row && panel.cols >= shortest_useful_row) cols_by_row += panel.cols;
          panel_ends_.push_back(cols += panel.cols);
        },
        cells);
  }
  const bool short_columns = rows_ < shortest_useful_row && cols > rows_;
  order_ = 2 * cols_by_row > cols || short_columns ? Order::row_major : Order::column_major;
  if (panels_.size() > 1) list_column_starts();
}

void DenseSource::list_column_starts() {
  for (const Cells& cells : panels_) {
    const bool listed = cells.index() == panels_[0].index() &&
                        std::visit(
                            [&](auto panel) {
                              for (Index j = 0; j < panel.cols; ++j)
                                column_starts_.push_back(reinterpret_cast<std::intptr_t>(
                                    panel.col_block({j, j + 1}).data));
                              return panel.row_stride == 1;
                            },
                            cells);
    if (!listed) return column_starts_.clear();
  }
}

std::size_t DenseSource::panel_of(Index col) const {
  return std::upper_bound(panel_ends_.begin(), panel_ends_.end(), col) - panel_ends_.begin();
}

/// The panel's cells among the given rows and columns.
Cells DenseSource::part_of(std::size_t panel, Range rows, Range cols) const {
  const Index first = panel_begin(panel);
  const Range within{std::max(cols.begin, first) - first,
                     std::min(cols.end, panel_ends_[panel]) - first};
  return std::visit([&](auto cells) -> Cells { return cells.block(rows, within); }, panels_[panel]);
}

Runs DenseSource::locate(Range rows, Range cols) const {
  if (const std::size_t panel = panel_of(cols.begin); cols.end <= panel_ends_[panel])
    return std::visit([](auto block) { return runs_of(block); }, part_of(panel, rows, cols));
  if (column_starts_.empty()) return {};
  const Index size = single_precision_ ? sizeof(float) : sizeof(double);
  return {cols.size(), rows.size() * size, rows.begin * size, 0, &column_starts_[cols.begin]};
}

bool DenseSource::needs_no_copy(const Cells& cells) const {
  const auto stride = [&](auto block) {
    return order_ == Order::row_major ? block.col_stride : block.row_stride;
  };
  return !missing_value_ && std::visit(stride, cells) == 1;
}

template <class T>
View<const T> DenseSource::gather(Range rows, Range cols, Buffer& scratch) const {
  const View<T> gathered = scratch.aligned_matrix<T>(rows.size(), cols.size(), order_);
  Index done = 0;
  for (std::size_t panel = panel_of(cols.begin); done < gathered.cols; ++panel) {
    std::visit(
        [&]<class Cell>(View<const Cell> from) {
          const View<T> to = gathered.col_block({done, done + from.cols});
          copy(from, to);
          // The code is compared as it was stored: −9.99 is another number in float32.
          if (missing_value_) blank_out<T>(to, static_cast<Cell>(*missing_value_));
          done += from.cols;
        },
        part_of(panel, rows, cols));
  }
  return gathered;
}

Cells DenseSource::fetch(Range rows, Range cols, Buffer& scratch) const {
  if (const std::size_t panel = panel_of(cols.begin);
      cols.end <= panel_ends_[panel] && needs_no_copy(panels_[panel]))
    return part_of(panel, rows, cols);
  if (single_precision_) return gather<float>(rows, cols, scratch);
  return gather<double>(rows, cols, scratch);
}

}  // namespace loadstone
