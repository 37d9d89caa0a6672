// A subset of a source's rows, without a copy. It serves listwise deletion and weights of zero.
#pragma once

#include <vector>

#include "loadstone/source.hpp"

namespace loadstone {

class ChosenRows final : public Source {
 public:
  /// `kept` is ascending.
  ChosenRows(const Source& all, std::vector<Index> kept) : all_(all), kept_(std::move(kept)) {}

  Index rows() const override { return std::ssize(kept_); }
  Index cols() const override { return all_.cols(); }
  Order order() const override { return all_.order(); }
  bool single_precision() const override { return all_.single_precision(); }
  double bytes() const override { return all_.bytes(); }
  Cells fetch(Range rows, Range cols, Buffer& scratch) const override;
  Runs locate(Range rows, Range cols) const override;

 private:
  /// Returns the range of the full table's rows from the first of these to the last.
  Range span_of(Range rows) const { return {kept_[rows.begin], kept_[rows.end - 1] + 1}; }

  const Source& all_;
  std::vector<Index> kept_;
};

}  // namespace loadstone
