#include <cstdint>

#include "linalg/failed_allocation.hpp"
#include "loadstone/matrix.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace loadstone {
namespace {

std::byte* round_up(std::byte* address, std::uintptr_t multiple) {
  return address + (-reinterpret_cast<std::uintptr_t>(address) & (multiple - 1));
}

// Touching a large result for the first time is several times faster in huge pages.
void prefer_huge_pages([[maybe_unused]] std::byte* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2 << 20;
  if (bytes < 2 * huge_page) return;
  std::byte* first = round_up(memory, huge_page);
  madvise(first, static_cast<std::size_t>(memory + bytes - first), MADV_HUGEPAGE);
#endif
}

}  // namespace

void* Buffer::reserve(std::size_t bytes) {
  if (!memory_ || bytes > capacity_) {
    memory_.reset();
    memory_.reset(new (std::nothrow) std::byte[bytes + cache_line_bytes]);
    if (!memory_) throw FailedAllocation(bytes);
    capacity_ = bytes;
    prefer_huge_pages(memory_.get(), bytes);
  }
  return round_up(memory_.get(), cache_line_bytes);
}

}  // namespace loadstone
