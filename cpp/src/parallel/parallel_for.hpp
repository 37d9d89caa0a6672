// Threads are started for each call, and only when the work pays for them. Nothing outlives the
// call, so a forked child is safe.
#pragma once

#include <algorithm>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

#include "loadstone/matrix.hpp"

namespace loadstone {

/// This hook runs before each pass, on whichever thread starts it. A host may set it to a function
/// that throws to stop the work, as Python does for Ctrl-C.
inline void (*before_each_pass)() = nullptr;

/// Returns `threads`, or if that is 0 the number of CPUs that this process may use.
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

/// Runs task(0) … task(workers − 1) at once, and rethrows the first exception among them.
/// Tasks own fixed shares of the work, so a result does not depend on timing.
template <class Task>
void parallel_for(int workers, Task&& task) {
  if (before_each_pass) before_each_pass();
  if (workers == 1) return task(0);
  std::vector<std::exception_ptr> errors(workers);
  const auto run = [&](int worker) {
    try {
      task(worker);
    } catch (...) {
      errors[worker] = std::current_exception();
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(workers);
  for (int worker = 1; worker < workers; ++worker) {
    try {
      threads.emplace_back(run, worker);
    } catch (const std::system_error&) {  // The system has no thread to spare.
      run(worker);
    }
  }
  run(0);
  for (std::thread& thread : threads) thread.join();
  for (const std::exception_ptr& error : errors)
    if (error) std::rethrow_exception(error);
}

}  // namespace loadstone
