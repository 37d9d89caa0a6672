// Copies some columns of a CSR matrix, or some rows of a CSC one, in two passes: one counts the
// entries that are kept, so that the caller can allocate them, and one copies them.
#pragma once

#include <span>

#include "sparse/compressed.hpp"

namespace loadstone {

class IndexSelection {
 public:
  /// `kept` must be ascending. The matrix need not be canonical. Throws InputError if it is
  /// corrupt.
  IndexSelection(const SparseView& matrix, std::span<const Index> kept, int threads);

  /// Where each line of the copy starts, followed by its number of entries.
  const std::vector<Index>& starts() const { return starts_; }

  /// `values` has the matrix's own type.
  void copy(std::int32_t* indices, void* values) const;

 private:
  Compressed matrix_;
  int workers_;
  std::vector<std::int32_t> new_index_;  // −1 for an index that is left out
  std::vector<Index> starts_;
};

}  // namespace loadstone
