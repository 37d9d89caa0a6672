// Refuses a request that cannot fit in memory, before any work is done for it.
#pragma once

#include "data/message.hpp"

namespace loadstone {

/// The host may set this to a function that returns the bytes that the process can still take.
/// Without one nothing is refused, and running out of memory throws std::bad_alloc.
inline double (*memory_limit)() = nullptr;

/// A request of up to this many bytes always fits, so a small fit never asks the host.
inline constexpr double always_available_bytes = 2e8;

/// Code that passes over a sample that cannot be fitted must not pass over this.
struct MemoryRefusal : InputError {
  using InputError::InputError;
};

bool fits_in_memory(double bytes);

/// Returns `threads`, or fewer if that many would take more than half of the memory.
int threads_that_fit(int threads, double shared_bytes, double bytes_per_thread);

/// Throws MemoryRefusal if `bytes` exceed the limit. The message names the request and a remedy.
void check_memory(double bytes, const std::string& request, const std::string& remedy);

/// Does the same for a request whose name is joined from text and counts, if the request is large.
void require_memory(double bytes, const char* remedy, const auto&... request) {
  if (bytes > always_available_bytes) check_memory(bytes, message(request...), remedy);
}

/// Throws InputError unless this many p × p matrices fit.
void require_matrices(Index p, int copies);

}  // namespace loadstone
