// Every algorithm reads its data in cache-sized blocks through `Source`.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "loadstone/cells.hpp"
#include "loadstone/matrix.hpp"

namespace loadstone {

/// This is a block of raw data, in which NaN marks a missing value.
using Cells = std::variant<View<const double>, View<const float>>;

/// A block lies in memory as `count` contiguous runs of `bytes` each.
struct Runs {
  Index count = 0;
  Index bytes = 0;
  /// Run i starts at address offset + i·stride, or offset + starts[i] if there is such a list.
  std::intptr_t offset = 0;
  Index stride = 0;
  const std::intptr_t* starts = nullptr;
};

class StoragePasses;

/// A source is a table whose rows are observations. Several threads read it at once.
class Source {
 public:
  virtual ~Source() = default;

  virtual Index rows() const = 0;
  virtual Index cols() const = 0;

  /// Returns the storage order of every block that `fetch` returns.
  virtual Order order() const = 0;

  /// Says whether the data was stored as float32, which relaxes the solvers' tolerances.
  virtual bool single_precision() const = 0;

  /// Returns a block with unit stride along `order()`, either in place or copied to `scratch`.
  virtual Cells fetch(Range rows, Range cols, Buffer& scratch) const = 0;

  /// Returns the memory that `fetch` will read, for prefetching, or no runs if that is unknown.
  virtual Runs locate(Range /*rows*/, Range /*cols*/) const { return {}; }

  /// Says whether `fetch` never copies.
  virtual bool in_place() const { return false; }

  /// Returns the size of the data. A pass keeps its working memory small relative to this.
  virtual double bytes() const { return (single_precision() ? 4.0 : 8.0) * rows() * cols(); }

  /// Returns the specialised passes of storage that dense blocks do not suit, or else null.
  virtual const StoragePasses* storage_passes() const { return nullptr; }
};

/// This source reads dense data of any type and strides in place. The data must outlive it.
class DenseSource final : public Source {
 public:
  /// `panels` stand side by side, as the columns of a data frame do, and have equally many rows.
  /// Cells that equal one of the `codes` count as missing.
  explicit DenseSource(std::vector<Panel> panels, MissingCodes codes = {});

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
  std::vector<std::intptr_t> column_starts_;  // if several panels share their type and row stride
  MissingCodes codes_;
  Index rows_ = 0;
  double bytes_ = 0;
  Order order_ = Order::column_major;
  bool single_precision_ = true;
  bool picks_from_rows_ = false;
};

/// Returns the source of one table, such as `row_major(cells, n, p)`. Throws InputError.
inline DenseSource dense_source(Panel table, MissingCodes codes = {}) {
  return DenseSource({table}, std::move(codes));
}

}  // namespace loadstone
