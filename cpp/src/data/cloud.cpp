#include "data/cloud.hpp"

namespace loadstone {

template <class T>
View<T> Cloud::Reader<T>::read(Range dimensions, Range points) {
  const bool of_rows = cloud_.points_ == Points::rows;
  const Range rows = of_rows ? points : dimensions, cols = of_rows ? dimensions : points;
  const Standardization& z = cloud_.standardization();
  const kernels::Affine affine{
      &z.center[cols.begin], &z.multiplier[cols.begin], &z.offset[cols.begin],
      cloud_.fill_missing_ ? &z.fill[cols.begin] : nullptr, cloud_.factor_};
  const Order order = cloud_.source_.order();
  const View<T> block = block_.reshape(rows.size(), cols.size(), order);
  std::visit(
      [&](auto cells) {
        if constexpr (std::is_same_v<T, float>)
          kernels::cells(cells).to_float(cells, order, affine, block);
        else
          kernels::cells(cells).to_double(cells, order, affine, block);
      },
      cloud_.source_.fetch(rows, cols, scratch_));
  if (!cloud_.row_factors_.empty())
    scale_columns(block.transposed(), &cloud_.row_factors_[rows.begin]);
  return of_rows ? block.transposed() : block;
}

template <class T>
View<T> Cloud::Reader<T>::read(Range dimensions, Range points, Order order) {
  const View<T> block = read(dimensions, points);
  if (block.order() == order) return block;
  const View<T> reordered = reordered_.reshape(block.rows, block.cols, order);
  if (order == Order::column_major)
    kernels::products<T>().to_column_major(block, reordered);
  else
    kernels::products<T>().to_column_major(block.transposed(), reordered.transposed());
  return reordered;
}

template <class T>
View<const T> Cloud::Reader<T>::read_raw(Range dimensions, Range points) {
  const bool of_rows = cloud_.points_ == Points::rows;
  const View<const T> block = std::visit(
      [&]<class Cell>(View<const Cell> cells) -> View<const T> {
        if constexpr (std::is_same_v<Cell, T>) return cells;
        copy(cells, block_.reshape(cells.rows, cells.cols, cloud_.source_.order()));
        return block_.view();
      },
      cloud_.source_.fetch(of_rows ? points : dimensions, of_rows ? dimensions : points, scratch_));
  return of_rows ? block.transposed() : block;
}

template class Cloud::Reader<float>;
template class Cloud::Reader<double>;

kernels::Lookahead Cloud::lookahead(Range dimensions, Range points, double madds) const {
  if (points.size() <= 0 || dimensions.size() <= 0) return {};
  Runs runs = points_ == Points::rows ? source_.locate(points, dimensions)
                                      : source_.locate(dimensions, points);
  runs.bytes += cache_line_bytes;  // An unaligned run touches one more cache line.
  return {.runs = runs, .bytes_per_madd = static_cast<double>(runs.bytes * runs.count) / madds};
}

}  // namespace loadstone
