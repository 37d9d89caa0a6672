#include <cstdlib>
#include <string_view>

#include "kernels/genotype_kernels.hpp"
#include "kernels/kernels.hpp"

namespace loadstone::kernels {

extern const Table baseline;
extern const GenotypeKernels genotypes_baseline;
#ifdef LOADSTONE_X86_KERNELS
extern const Table avx2;
extern const Table avx512;
extern const GenotypeKernels genotypes_avx2;
extern const GenotypeKernels genotypes_vnni;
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

const GenotypeKernels& genotypes() {
#ifdef LOADSTONE_X86_KERNELS
  static const bool has_vnni = &active() == &avx512 && __builtin_cpu_supports("avx512vnni") &&
                               __builtin_cpu_supports("avx512bw");
  if (&active() != &baseline) return has_vnni ? genotypes_vnni : genotypes_avx2;
#endif
  return genotypes_baseline;
}

}  // namespace loadstone::kernels
