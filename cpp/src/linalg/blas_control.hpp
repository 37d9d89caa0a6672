// How each BLAS lets its thread limit be read and set.
#pragma once

#include <functional>
#include <string>

namespace loadstone::lapack {

/// All are null if BLAS has no threads, or no control that is known here. Otherwise `get` and one
/// of the others are set.
struct ThreadControl {
  int (*get)() = nullptr;
  /// This sets a limit that the whole process shares.
  void (*set)(int) = nullptr;
  /// This sets the calling thread's own limit, and returns the argument that undoes that.
  std::function<int(int)> exchange_local = {};
};

/// `find` returns the address of a symbol in BLAS or a library that it links, or null.
ThreadControl find_thread_control(const std::function<void*(const std::string&)>& find);

}  // namespace loadstone::lapack
