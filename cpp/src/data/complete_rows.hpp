// Listwise deletion, without a copy of the data.
#pragma once

#include <vector>

#include "loadstone/source.hpp"

namespace loadstone {

/// The rows of another source that have no missing cell.
class CompleteRows final : public Source {
 public:
  CompleteRows(const Source& all, int threads);

  const std::vector<Index>& kept() const { return kept_; }

  Index rows() const override { return std::ssize(kept_); }
  Index cols() const override { return all_.cols(); }
  Order order() const override { return all_.order(); }
  bool single_precision() const override { return all_.single_precision(); }
  Cells fetch(Range rows, Range cols, Buffer& scratch) const override;

 private:
  const Source& all_;
  std::vector<Index> kept_;
};

}  // namespace loadstone
