// Finds undeclared codes for missing values, such as 9 and 99 among answers of 1 to 6.
#pragma once

#include <vector>

#include "loadstone/source.hpp"

namespace loadstone {

/// Entry i says that column `columns[i]` holds the value `codes[i]` in `counts[i]` cells.
struct FarCodes {
  std::vector<Index> columns;
  Vector codes;
  std::vector<Index> counts;
  bool complete = true;  ///< false if only a sample of the cells was read
};

/// Finds the customary codes that lie too far from the rest of their column to be its tail.
///
/// Unless `read_all` is set, large data is sampled. Dense data in memory is then read whole if the
/// sample holds a code.
FarCodes find_far_codes(const Source& source, bool read_all, int threads);

}  // namespace loadstone
