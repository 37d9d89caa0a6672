#include "parallel/parallel_for.hpp"

#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <system_error>
#include <utility>

#include "loadstone/errors.hpp"
#include "parallel/cgroups.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace loadstone {
namespace {

int cpus_in_affinity_mask() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

/// OMP_NUM_THREADS lists a positive count for each level of nesting. Anything else sets no limit.
long omp_num_threads() {
  const char* text = std::getenv("OMP_NUM_THREADS");
  if (!text) return 0;
  char *end = nullptr, next = ',';
  const long count = std::strtol(text, &end, 10);
  std::sscanf(end, " %c", &next);
  return next == ',' ? count : 0;
}

}  // namespace

int usable_cpus() {
  static const double quota = std::ceil(cgroup_limits().cpus);
  return static_cast<int>(std::min<double>(cpus_in_affinity_mask(), quota));
}

int thread_limit(int threads) {
  if (threads > 0) return threads;
  static const long from_environment = omp_num_threads();
  long limit = usable_cpus();
  if (from_environment > 0) limit = std::min(limit, from_environment);
  if (const auto of_host = host_thread_limit.load()) limit = std::clamp<long>(of_host(), 1, limit);
  return static_cast<int>(limit);
}

int workers_for(double work, Index parts, int threads) {
  // This is about 0.1 ms, which is twice what it takes to start and join a thread.
  constexpr double work_per_thread = 1e7;
  const double useful = std::min(work / work_per_thread, static_cast<double>(parts));
  return useful < 2 ? 1 : static_cast<int>(std::min<double>(useful, thread_limit(threads)));
}

void run_on_threads(int workers, const std::function<void(int)>& task) {
  StopRequest stop{stop_request};
  std::vector<std::exception_ptr> errors(workers + 1);
  std::atomic<bool> stopped = false;
  const auto guarded = [&](std::exception_ptr& error, const auto& work) {
    const StopRequest* outer = std::exchange(stop_request, &stop);
    try {
      work();
    } catch (const Stopped&) {
      stopped = true;
    } catch (const InputError&) {  // The rest go on, so that timing does not pick the message.
      error = std::current_exception();
    } catch (...) {
      error = std::current_exception();
      stop.is_made = true;
    }
    stop_request = outer;
  };

  std::mutex mutex;
  std::condition_variable finished;
  int running = workers;
  const auto run = [&](int worker) {
    guarded(errors[1 + worker], [&] { task(worker); });
    const std::lock_guard lock(mutex);
    if (--running == 0) finished.notify_one();
  };
  const auto all_finish_soon = [&] {
    std::unique_lock lock(mutex);
    return finished.wait_for(lock, std::chrono::milliseconds(50), [&] { return running == 0; });
  };

  std::vector<std::thread> threads;
  threads.reserve(workers);
  for (int worker = 1; worker < workers; ++worker) {
    try {
      threads.emplace_back(run, worker);
    } catch (const std::exception&) {  // The system has no thread, or no memory, to spare.
      run(worker);
    }
  }
  run(0);
  // Only the caller's thread hears from the host, so it keeps checking while it waits.
  guarded(errors[0], [&] {
    while (!all_finish_soon()) check_interrupt();
  });
  for (std::thread& thread : threads) thread.join();
  for (const std::exception_ptr& error : errors)
    if (error) std::rethrow_exception(error);
  if (stopped) throw Stopped{};
}

}  // namespace loadstone
