// Threads are started for each call, and only when the work pays for them. Nothing outlives the
// call, so a forked child is safe.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "loadstone/matrix.hpp"
#include "parallel/interrupts.hpp"

namespace loadstone {

/// Returns the number of CPUs that the process's affinity and its CPU quota allow.
int usable_cpus();

/// If set, this returns the limit that the host has put on BLAS's threads.
inline std::atomic<int (*)()> host_thread_limit = nullptr;

/// Returns `threads`, or if that is 0 the least of `usable_cpus`, OMP_NUM_THREADS and the host's
/// limit. The variable and the quota are read once.
int thread_limit(int threads);

/// Returns how many workers pay off for a job, at most `threads` and `parts`. The unit of `work`,
/// and of every cost in the core, is the time of one float64 operation at a core's peak rate.
int workers_for(double work, Index parts, int threads);

/// Splits [0, size) into `parts` nearly equal ranges, and returns number `part`.
inline Range share(Index size, Index part, Index parts) {
  return {size * part / parts, size * (part + 1) / parts};
}

/// Calls visit(piece) for consecutive pieces of `range`, each at most `step` long.
template <class Visit>
void for_each_piece(Range range, Index step, Visit&& visit) {
  for (Index begin = range.begin; begin < range.end; begin += step)
    visit(Range{begin, std::min(begin + step, range.end)});
}

void run_on_threads(int workers, const std::function<void(int)>& task);

/// Runs task(0) … task(workers − 1) at once, and rethrows the first exception among them. Any but
/// an InputError stops the other tasks at their next `check_interrupt`. Tasks own fixed shares of
/// the work, so a result does not depend on timing.
template <class Task>
void parallel_for(int workers, Task&& task) {
  check_interrupt();
  if (workers == 1) return task(0);
  run_on_threads(workers, std::ref(task));
}

}  // namespace loadstone
