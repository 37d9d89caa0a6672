// The C++ package's table of routines, from the LAPACK that the program links.
#include "linalg/lapack_routines.hpp"

#if __has_include(<dlfcn.h>)
#include <dlfcn.h>
#endif

// Only their addresses are taken here. The table has their signatures.
#define DECLARE(name) extern "C" void name##_();
LOADSTONE_FOR_EACH_ROUTINE(DECLARE)

namespace loadstone::lapack {
namespace {

void* linked_routine(const std::string& routine) {
#define MATCH(name) \
  if (routine == #name) return reinterpret_cast<void*>(&name##_);
  LOADSTONE_FOR_EACH_ROUTINE(MATCH)
  return nullptr;
}

/// The functions are looked up at run time, because a system can put any BLAS behind libblas.so.
ThreadControl thread_control() {
#if __has_include(<dlfcn.h>)
  return find_thread_control(
      [](const std::string& name) { return dlsym(RTLD_DEFAULT, name.c_str()); });
#else
  return {};
#endif
}

}  // namespace

const Routines& routines() {
  static const Routines table = find_routines(linked_routine, thread_control());
  return table;
}

}  // namespace loadstone::lapack
