// The C++ package's table of routines, from the LAPACK that the program links.
#include <utility>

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
  for (const auto& [get, set] :
       {std::pair{"flexiblas_get_num_threads", "flexiblas_set_num_threads"},
        {"openblas_get_num_threads", "openblas_set_num_threads"},
        {"MKL_Get_Max_Threads", "MKL_Set_Num_Threads"}}) {
    const ThreadControl control{reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, get)),
                                reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, set))};
    if (control.get && control.set) return control;
  }
#endif
  return {};
}

}  // namespace

const Routines& routines() {
  static const Routines table = find_routines(linked_routine, thread_control());
  return table;
}

}  // namespace loadstone::lapack
