#include "data/memory.hpp"

#include <cmath>

#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

std::string gigabytes(double bytes) {
  const Index tenths = std::llround(std::min(bytes / 1e8, 9e18));
  return message(tenths / 10, ".", tenths % 10, " GB");
}

}  // namespace

bool fits_in_memory(double bytes) {
  return bytes <= always_available_bytes || !memory_limit || bytes <= memory_limit();
}

int threads_that_fit(int threads, double shared_bytes, double bytes_per_thread) {
  if (!memory_limit || bytes_per_thread < 1e7) return threads;
  const double fitting = (memory_limit() / 2 - shared_bytes) / bytes_per_thread;
  return static_cast<int>(std::clamp<double>(fitting, 1, thread_limit(threads)));
}

void check_memory(double bytes, const std::string& request, const std::string& remedy) {
  if (const double limit = memory_limit ? memory_limit() : HUGE_VAL; bytes > limit)
    throw MemoryRefusal(message(request, " would need ", gigabytes(bytes),
                                " of memory, and there are ", gigabytes(limit), "; ", remedy));
}

void require_matrices(Index p, int copies) {
  require_memory(8.0 * copies * p * p,
                 "select fewer variables, or fit a few components to the rows", "the matrix of ", p,
                 " variables");
}

}  // namespace loadstone
