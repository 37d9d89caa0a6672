#include "data/memory.hpp"

#include <cmath>

#include "loadstone/errors.hpp"

namespace loadstone {
namespace {

std::string in_gigabytes(double bytes) {
  const Index tenths = std::llround(std::min(bytes / 1e8, 9e18));
  return with_commas(tenths / 10) + "." + std::to_string(tenths % 10) + " GB";
}

}  // namespace

std::string with_commas(Index count) {
  std::string digits = std::to_string(count);
  for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, 1, ',');
  return digits;
}

void check_memory(double bytes, const std::string& request, const std::string& remedy) {
  if (const double limit = memory_limit ? memory_limit() : HUGE_VAL; bytes > limit)
    throw InputError(request + " would need " + in_gigabytes(bytes) + " of memory, and there are " +
                     in_gigabytes(limit) + "; " + remedy);
}

void require_matrices(Index p, int copies) {
  require_memory(
      8.0 * copies * p * p, [&] { return "the matrix of " + with_commas(p) + " variables"; },
      "select fewer variables, or fit a few components to the rows");
}

}  // namespace loadstone
