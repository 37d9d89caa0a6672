#include "data/memory.hpp"

#include <cmath>

namespace loadstone {

void check_memory(double bytes, const std::string& request, const std::string& remedy) {
  const auto gigabytes = [](double size) {
    const Index tenths = std::llround(std::min(size / 1e8, 9e18));
    return message(tenths / 10, ".", tenths % 10, " GB");
  };
  if (const double limit = memory_limit ? memory_limit() : HUGE_VAL; bytes > limit)
    throw InputError(message(request, " would need ", gigabytes(bytes),
                             " of memory, and there are ", gigabytes(limit), "; ", remedy));
}

void require_matrices(Index p, int copies) {
  require_memory(8.0 * copies * p * p,
                 "select fewer variables, or fit a few components to the rows", "the matrix of ", p,
                 " variables");
}

}  // namespace loadstone
