#include <cmath>
#include <cstring>
#include <span>

#include "data/checks.hpp"
#include "data/read_cells.hpp"
#include "loadstone/errors.hpp"
#include "loadstone/source.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

/// Rows shorter than this do not fill the vector kernels, so they are read into columns.
constexpr Index min_vectorized_row = 12;

Runs runs_of(Panel block) {
  const Index size = size_of(block.cells.type);
  if (block.row_stride != 1) block = block.transposed();
  if (block.row_stride != 1) return {};
  const auto offset = reinterpret_cast<std::intptr_t>(block.cells.data);
  if (block.col_stride == block.rows) return {1, block.rows * block.cols * size, offset};
  return {block.cols, block.rows * size, offset, block.col_stride * size};
}

/// Copies cells into a column-major block, with NaN for the missing-value codes.
void convert(const Panel& from, const MissingCodes& codes, View<double> to) {
  if (from.cells.type == CellType::float64 && from.col_stride == 1 && from.cols > 1 &&
      codes.empty())
    return kernels::products<double>().to_column_major(from.as<double>(), to);
  for (Index j = 0; j < from.cols; ++j)
    read_cells(from.cells.at(j * from.col_stride), from.cells.type, from.rows, from.row_stride,
               codes, &to(0, j));
}

void convert(const Panel& from, const MissingCodes& codes, View<float> to) {
  if (from.col_stride == 1 && from.cols > 1)
    kernels::products<float>().to_column_major(from.as<float>(), to);
  else
    copy(from.as<float>(), to);
  for (double code : codes)
    for (Index j = 0; j < to.cols; ++j) mark_missing(&to(0, j), to.rows, static_cast<float>(code));
}

template <std::size_t size>
void pick_cells(std::span<const std::intptr_t> starts, Index offset, void* to) {
  for (std::size_t j = 0; j < starts.size(); ++j)
    std::memcpy(static_cast<std::byte*>(to) + j * size,
                reinterpret_cast<const void*>(starts[j] + offset), size);
}

/// Copies the cells that lie `offset` bytes after each of these addresses.
template <class T>
void pick_row(std::span<const std::intptr_t> starts, Index offset, CellType type,
              const MissingCodes& codes, T* to) {
  if (type == cell_type_of<T>()) {
    pick_cells<sizeof(T)>(starts, offset, to);
    for (double code : codes) mark_missing(to, std::ssize(starts), static_cast<T>(code));
  } else if constexpr (std::is_same_v<T, double>) {
    constexpr Index step = 512;
    constexpr decltype(&pick_cells<1>) by_size[] = {pick_cells<1>, pick_cells<2>, pick_cells<4>,
                                                    pick_cells<8>};
    alignas(double) std::byte stored[step * sizeof(double)];
    for_each_piece({0, std::ssize(starts)}, step, [&](Range piece) {
      by_size[std::countr_zero<std::size_t>(size_of(type))](
          starts.subspan(piece.begin, piece.size()), offset, stored);
      read_cells(stored, type, piece.size(), 1, codes, to + piece.begin);
    });
  }
}

}  // namespace

DenseSource::DenseSource(std::vector<Panel> panels, MissingCodes codes)
    : panels_(std::move(panels)), codes_(std::move(codes)) {
  if (panels_.empty()) throw InputError("the data has no columns");
  rows_ = panels_[0].rows;
  Index cols = 0, cols_by_row = 0;
  for (const Panel& panel : panels_) {
    check_shape(panel);
    if (panel.cols == 0) throw InputError("the data has no columns");
    if (panel.rows != rows_) throw InputError("the columns differ in length");
    single_precision_ = single_precision_ && panel.cells.type == CellType::float32;
    const bool by_row = panel.rows == 1 || std::abs(panel.col_stride) < std::abs(panel.row_stride);
    if (by_row && panel.cols >= min_vectorized_row) cols_by_row += panel.cols;
    panel_ends_.push_back(cols += panel.cols);
    bytes_ += static_cast<double>(rows_) * panel.cols * size_of(panel.cells.type);
  }
  const bool short_columns = rows_ < min_vectorized_row && cols > rows_;
  order_ = 2 * cols_by_row > cols || short_columns ? Order::row_major : Order::column_major;
  if (panels_.size() > 1) list_column_starts();
  // Narrow panels that share their rows are columns selected from one array in row order.
  picks_from_rows_ = !column_starts_.empty() && panels_[0].row_stride >= cols &&
                     cols >= min_vectorized_row && std::ssize(panels_) * min_vectorized_row > cols;
  if (picks_from_rows_) order_ = Order::row_major;
}

void DenseSource::list_column_starts() {
  for (const Panel& panel : panels_) {
    if (panel.cells.type != panels_[0].cells.type || panel.row_stride != panels_[0].row_stride)
      return column_starts_.clear();
    for (Index j = 0; j < panel.cols; ++j)
      column_starts_.push_back(
          reinterpret_cast<std::intptr_t>(panel.cells.at(j * panel.col_stride)));
  }
}

std::size_t DenseSource::panel_of(Index col) const {
  return std::upper_bound(panel_ends_.begin(), panel_ends_.end(), col) - panel_ends_.begin();
}

/// Returns the part of a panel that lies within the given rows and columns of the table.
Panel DenseSource::part_of(std::size_t panel, Range rows, Range cols) const {
  const Index first = panel_begin(panel);
  return panels_[panel].block(
      rows, {std::max(cols.begin, first) - first, std::min(cols.end, panel_ends_[panel]) - first});
}

Runs DenseSource::locate(Range rows, Range cols) const {
  if (const std::size_t panel = panel_of(cols.begin); cols.end <= panel_ends_[panel])
    return runs_of(part_of(panel, rows, cols));
  if (column_starts_.empty() || panels_[0].row_stride != 1) return {};
  const Index size = size_of(panels_[0].cells.type);
  return {cols.size(), rows.size() * size, rows.begin * size, 0, &column_starts_[cols.begin]};
}

bool DenseSource::needs_no_copy(const Panel& panel) const {
  const CellType type = panel.cells.type;
  return codes_.empty() && (type == CellType::float32 || type == CellType::float64) &&
         (order_ == Order::row_major ? panel.col_stride : panel.row_stride) == 1;
}

template <class T>
View<const T> DenseSource::gather(Range rows, Range cols, Buffer& scratch) const {
  const View<T> gathered = scratch.aligned_matrix<T>(rows.size(), cols.size(), order_);
  if (picks_from_rows_) {
    const CellType type = panels_[0].cells.type;
    const std::span<const std::intptr_t> starts(&column_starts_[cols.begin], cols.size());
    for (Index i = 0; i < rows.size(); ++i)
      pick_row(starts, (rows.begin + i) * panels_[0].row_stride * size_of(type), type, codes_,
               &gathered(i, 0));
    return gathered;
  }
  Index cols_done = 0;
  for (std::size_t panel = panel_of(cols.begin); cols_done < gathered.cols; ++panel) {
    const Panel from = part_of(panel, rows, cols);
    const View<T> to = gathered.col_block({cols_done, cols_done + from.cols});
    if (order_ == Order::column_major)
      convert(from, codes_, to);
    else
      convert(from.transposed(), codes_, to.transposed());
    cols_done += from.cols;
  }
  return gathered;
}

Cells DenseSource::fetch(Range rows, Range cols, Buffer& scratch) const {
  if (const std::size_t panel = panel_of(cols.begin);
      cols.end <= panel_ends_[panel] && needs_no_copy(panels_[panel])) {
    const Panel part = part_of(panel, rows, cols);
    return part.cells.type == CellType::float32 ? Cells(part.as<float>()) : part.as<double>();
  }
  if (single_precision_) return gather<float>(rows, cols, scratch);
  return gather<double>(rows, cols, scratch);
}

}  // namespace loadstone
