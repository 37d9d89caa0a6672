// Permuting a column that is mostly zero needs only new rows for its other values, and flipping
// its signs needs only those values too.
#pragma once

#include "linalg/random.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

/// This holds the nonzero values of complete data, scaled so that centred columns have length 1.
struct SparseColumns {
  SparseColumns(const PreparedData& data, bool flip);

  Index rows;
  std::vector<Vector> values;
  std::vector<std::vector<int>> places;  ///< the values' rows, if they stay there and flip signs
};

/// This holds one worker's buffers.
class SparsePermutation {
 public:
  /// Writes the lower triangle of the centred products of columns that are permuted or flipped.
  template <class T>
  void draw(const SparseColumns& columns, Random& random, View<T> correlations);

 private:
  /// The values that have landed in one row form a linked list.
  struct Entry {
    double value;
    int column, previous;
  };

  std::vector<Entry> entries_;
  std::vector<int> rows_, last_in_row_;
  Vector products_;
};

}  // namespace loadstone
