// The core links no BLAS or LAPACK. It calls them through a table that its host fills once.
#pragma once

#include <functional>
#include <string>

namespace loadstone {

/// Gives the address of a routine by its Fortran name in lower case ("dgemm"), or null.
using RoutineFinder = std::function<void*(const std::string& name)>;

/// The BLAS library's process-wide thread limit. Both are null if it has none.
struct BlasThreadControl {
  int (*get)() = nullptr;
  void (*set)(int) = nullptr;
};

/// Fills the table. Call it before anything else in the library, from one thread.
/// Throws std::runtime_error if a routine is absent or LAPACK's integers are not 32 bits wide.
void install_lapack(const RoutineFinder& find, BlasThreadControl threads = {});

}  // namespace loadstone
