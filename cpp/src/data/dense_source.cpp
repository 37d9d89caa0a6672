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

/// Asks for the start of a block's first column, which the processor could not have foreseen.
template <class T>
void prefetch_start(View<const T> block) {
  constexpr Index per_line = cache_line_bytes / Index{sizeof(T)};
  for (Index i = 0; i < std::min(block.rows, 8 * per_line); i += per_line)
    __builtin_prefetch(&block(i, 0));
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

std::optional<Cells> DenseSource::locate(Range rows, Range cols) const {
  const std::size_t panel = panel_of(cols.begin);
  if (cols.end > panel_ends_[panel]) return {};
  return part_of(panel, rows, cols);
}

template <class T>
View<const T> DenseSource::gather(Range rows, Range cols, Buffer& scratch) const {
  const View<T> gathered = scratch.aligned_matrix<T>(rows.size(), cols.size(), order_);
  constexpr std::size_t panels_ahead = 6;
  Index done = 0;
  for (std::size_t panel = panel_of(cols.begin); done < gathered.cols; ++panel) {
    if (panel + panels_ahead < panels_.size())
      std::visit([&](auto later) { prefetch_start(later.row_block(rows)); },
                 panels_[panel + panels_ahead]);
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
  const auto has_unit_stride = [&](auto block) {
    return (order_ == Order::row_major ? block.col_stride : block.row_stride) == 1;
  };
  if (const auto block = locate(rows, cols);
      block && !missing_value_ && std::visit(has_unit_stride, *block))
    return *block;
  if (single_precision_) return gather<float>(rows, cols, scratch);
  return gather<double>(rows, cols, scratch);
}

}  // namespace loadstone
