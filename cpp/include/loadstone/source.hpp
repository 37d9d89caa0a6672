// Where the data comes from. Every algorithm reads it in cache-sized blocks through `Source`.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "loadstone/cells.hpp"
#include "loadstone/matrix.hpp"

namespace loadstone {

/// A block of raw cells. NaN marks a missing one.
using Cells = std::variant<View<const double>, View<const float>>;

/// Where a block's cells lie in memory: `count` contiguous runs of `bytes` each.
struct Runs {
  Index count = 0;
  Index bytes = 0;
  /// Run i starts at address offset + i·stride, or offset + starts[i] if there is such a list.
  std::intptr_t offset = 0;
  Index stride = 0;
  const std::intptr_t* starts = nullptr;
};

class StoragePasses;

/// A table whose rows are observations. Several threads read it at once.
class Source {
 public:
  virtual ~Source() = default;

  virtual Index rows() const = 0;
  virtual Index cols() const = 0;

  /// The order of every block that `fetch` returns.
  virtual Order order() const = 0;

  /// Whether the cells were stored as float32, which relaxes the accuracy promise.
  virtual bool single_precision() const = 0;

  /// A block with unit stride along `order()`: the cells where they lie, or a copy in `scratch`.
  virtual Cells fetch(Range rows, Range cols, Buffer& scratch) const = 0;

  /// Where `fetch` will read a block from, so that it can be prefetched. None if that is unknown.
  virtual Runs locate(Range /*rows*/, Range /*cols*/) const { return {}; }

  /// Whether `fetch` always hands out the cells where they lie.
  virtual bool in_place() const { return false; }

  /// The memory that the data takes, beside which a pass keeps its own small.
  virtual double bytes() const { return (single_precision() ? 4.0 : 8.0) * rows() * cols(); }

  /// Storage that dense blocks do not suit makes its own passes.
  virtual const StoragePasses* storage_passes() const { return nullptr; }
};

/// Data in memory, of any cell types and strides. It is read in place and must outlive the source.
class DenseSource final : public Source {
 public:
  /// `panels` stand side by side, as the columns of a data frame do, and have equally many rows.
  /// Cells that equal `missing_value` count as missing.
  explicit DenseSource(std::vector<Panel> panels, std::optional<double> missing_value = {});

  Index rows() const override { return rows_; }
  Index cols() const override { return panel_ends_.back(); }
  Order order() const override { return order_; }
  bool single_precision() const override { return single_precision_; }
  Cells fetch(Range rows, Range cols, Buffer& scratch) const override;
  Runs locate(Range rows, Range cols) const override;
  bool in_place() const override { return panels_.size() == 1 && needs_no_copy(panels_[0]); }
  double bytes() const override { return bytes_; }

 private:
  template <class T>
  View<const T> gather(Range rows, Range cols, Buffer& scratch) const;
  bool needs_no_copy(const Panel& panel) const;
  void list_column_starts();
  Panel part_of(std::size_t panel, Range rows, Range cols) const;
  std::size_t panel_of(Index col) const;
  Index panel_begin(std::size_t panel) const { return panel == 0 ? 0 : panel_ends_[panel - 1]; }

  std::vector<Panel> panels_;
  std::vector<Index> panel_ends_;
  std::vector<std::intptr_t> column_starts_;  // if several panels have contiguous columns
  std::optional<double> missing_value_;
  Index rows_ = 0;
  double bytes_ = 0;
  Order order_ = Order::column_major;
  bool single_precision_ = true;
};

/// The source of one table, such as `row_major(cells, n, p)`. Throws InputError.
inline DenseSource dense_source(Panel table, std::optional<double> missing_value = {}) {
  return DenseSource({table}, missing_value);
}

}  // namespace loadstone
