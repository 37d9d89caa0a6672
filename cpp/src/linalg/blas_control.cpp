#include "linalg/blas_control.hpp"

namespace loadstone::lapack {

ThreadControl find_thread_control(const std::function<void*(const std::string&)>& find) {
  const auto getter = [&](const std::string& name) {
    return reinterpret_cast<int (*)()>(find(name));
  };
  const auto control_of = [&](const std::string& get, const std::string& set) {
    const ThreadControl control{getter(get), reinterpret_cast<void (*)(int)>(find(set))};
    return control.get && control.set ? control : ThreadControl{};
  };

  if (auto flexi = control_of("flexiblas_get_num_threads", "flexiblas_set_num_threads"); flexi.get)
    return flexi;

  for (const std::string prefix : {"scipy_openblas_", "openblas_"}) {
    const auto threading = getter(prefix + "get_parallel");
    if (!threading) continue;
    constexpr int sequential = 0, openmp = 2;
    if (threading() == sequential) return {};
    // An OpenMP build follows the calling thread's OpenMP limit, which a new thread does not
    // inherit.
    const ThreadControl omp = control_of("omp_get_max_threads", "omp_set_num_threads");
    if (threading() != openmp || !omp.get)
      return control_of(prefix + "get_num_threads", prefix + "set_num_threads");
    return {omp.get, nullptr, [omp](int limit) {
              const int previous = omp.get();
              omp.set(limit);
              return previous;
            }};
  }

  // In MKL a thread's own limit overrides the process's, and 0 means that it has none.
  const auto get = getter("MKL_Get_Max_Threads");
  const auto exchange = reinterpret_cast<int (*)(int)>(find("MKL_Set_Num_Threads_Local"));
  return get && exchange ? ThreadControl{get, nullptr, exchange} : ThreadControl{};
}

}  // namespace loadstone::lapack
