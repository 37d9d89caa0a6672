#include "linalg/lapack_routines.hpp"

#include <limits>
#include <stdexcept>

#include "parallel/parallel_for.hpp"

namespace loadstone::lapack {
namespace {

void* look_up(const RoutineFinder& find, const std::string& name) {
  if (void* address = find(name)) return address;
  throw std::runtime_error("LAPACK has no routine " + name);
}

// ilaver writes three integers. If they are 64 bits wide, it overwrites what follows an int.
bool has_32_bit_integers(const Routines& table) {
  alignas(8) int version[6] = {-1, -1, -1, -1, -1, -1};
  // A call through the table would ask for the table, which is not yet installed.
  reinterpret_cast<void (*)(int*, int*, int*)>(table.ilaver.address)(&version[0], &version[2],
                                                                     &version[4]);
  return version[1] == -1;
}

}  // namespace

Routines find_routines(const RoutineFinder& find, ThreadControl threads) {
  Routines table;
#define LOOK_UP(name) table.name.address = look_up(find, #name);
  LOADSTONE_FOR_EACH_ROUTINE(LOOK_UP)
#undef LOOK_UP
  if (!has_32_bit_integers(table))
    throw std::runtime_error("LAPACK has 64-bit integers, and loadstone needs 32-bit ones");
  table.threads = std::move(threads);
  // A BLAS that is serial from the start leaves the cores to our workers. One that the host limits
  // later, as threadpoolctl does, speaks for them too.
  static const int at_start = table.threads.get ? table.threads.get() : 0;
  host_thread_limit = [] {
    const int limit = host_blas_limit();
    return limit < at_start ? limit : std::numeric_limits<int>::max();
  };
  prepare_for_forks();
  return table;
}

}  // namespace loadstone::lapack
