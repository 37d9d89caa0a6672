// Sparse data, in the compressed row or column format.
#pragma once

#include <memory>

#include "loadstone/source.hpp"

namespace loadstone {

/// Line i (a row, or a column) has the entries from starts[i] up to starts[i + 1].
struct SparseView {
  Index rows = 0, cols = 0;
  Order order = Order::row_major;
  Index entries = 0;  ///< the length of `values` and of `indices`
  CellArray values;
  CellArray indices, starts;  ///< int32 or int64
};

/// Says whether each line's indices strictly increase. Throws InputError if one is out of range.
bool is_canonical(const SparseView& matrix, int threads = 0);

/// Returns a source that reads a canonical matrix in place; the matrix must outlive it. Stored
/// values that equal one of the `codes` count as missing. Throws InputError.
std::unique_ptr<Source> sparse_source(const SparseView& matrix, MissingCodes codes = {},
                                      int threads = 0);

}  // namespace loadstone
