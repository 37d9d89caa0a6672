#include "parallel/parallel_for.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace loadstone {

int thread_limit(int threads) {
  if (threads > 0) return threads;
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

int workers_for(double work, Index parts, int threads) {
  // This is about 0.1 ms, which is twice what it takes to start and join a thread.
  constexpr double work_per_thread = 1e7;
  const double useful = std::min(work / work_per_thread, static_cast<double>(parts));
  return useful < 2 ? 1 : static_cast<int>(std::min<double>(useful, thread_limit(threads)));
}

}  // namespace loadstone
