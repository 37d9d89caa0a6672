#include <cstdlib>
#include <string_view>

#include "kernels/kernels.hpp"

namespace loadstone::kernels {

extern const Table baseline;
#ifdef LOADSTONE_X86_KERNELS
extern const Table avx2;
extern const Table avx512;
#endif

namespace {

const Table& choose_table() {
#ifdef LOADSTONE_X86_KERNELS
  const char* setting = std::getenv("LOADSTONE_KERNELS");
  const std::string_view cap = setting ? setting : "";
  if (cap == "baseline" || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    return baseline;
  if (cap == "avx2" || !__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
      !__builtin_cpu_supports("avx512dq"))
    return avx2;
  return avx512;
#else
  return baseline;
#endif
}

}  // namespace

const Table& active() {
  static const Table& table = choose_table();
  return table;
}

}  // namespace loadstone::kernels
