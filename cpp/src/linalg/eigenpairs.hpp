#pragma once

#include "loadstone/matrix.hpp"

namespace loadstone {

struct Eigenpairs {
  Vector values;           ///< descending
  Matrix<double> vectors;  ///< one per column

  Index count() const { return std::ssize(values); }

  void keep(Index count) {
    if (count == this->count()) return;
    values.resize(count);
    vectors = Matrix<double>::copy_of(vectors.view().col_block({0, count}));
  }
};

}  // namespace loadstone
