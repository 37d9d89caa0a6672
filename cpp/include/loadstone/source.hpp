// Where the data comes from. Every algorithm reads it in cache-sized blocks through `Source`.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "loadstone/matrix.hpp"

namespace loadstone {

/// A block of raw cells. NaN marks a missing one.
using Cells = std::variant<View<const double>, View<const float>>;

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

  /// The block where it lies, if it is one piece of memory. It serves only to prefetch.
  virtual std::optional<Cells> locate(Range /*rows*/, Range /*cols*/) const { return {}; }
};

/// Data in memory, with any strides. It is read in place and must outlive the source.
class DenseSource final : public Source {
 public:
  /// `panels` stand side by side, as the columns of a data frame do, and have equally many rows.
  /// Cells that equal `missing_value` count as missing.
  explicit DenseSource(std::vector<Cells> panels, std::optional<double> missing_value = {});

  Index rows() const override { return rows_; }
  Index cols() const override { return panel_ends_.back(); }
  Order order() const override { return order_; }
  bool single_precision() const override { return single_precision_; }
  Cells fetch(Range rows, Range cols, Buffer& scratch) const override;
  std::optional<Cells> locate(Range rows, Range cols) const override;

 private:
  template <class T>
  View<const T> gather(Range rows, Range cols, Buffer& scratch) const;
  Cells part_of(std::size_t panel, Range rows, Range cols) const;
  std::size_t panel_of(Index col) const;
  Index panel_begin(std::size_t panel) const { return panel == 0 ? 0 : panel_ends_[panel - 1]; }

  std::vector<Cells> panels_;
  std::vector<Index> panel_ends_;
  std::optional<double> missing_value_;
  Index rows_ = 0;
  Order order_ = Order::column_major;
  bool single_precision_ = true;
};

}  // namespace loadstone
