// A std::bad_alloc that knows its size, so that the host can report it.
#pragma once

#include <cstddef>
#include <new>

namespace loadstone {

struct FailedAllocation : std::bad_alloc {
  explicit FailedAllocation(std::size_t size) : bytes(size) {}
  const char* what() const noexcept override { return "there is not enough memory for a matrix"; }

  std::size_t bytes;
};

}  // namespace loadstone
