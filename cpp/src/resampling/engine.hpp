// Runs independent draws on several threads, while the caller's thread reports progress.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "linalg/blas_threads.hpp"
#include "linalg/random.hpp"
#include "loadstone/errors.hpp"
#include "loadstone/resampling.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

/// Each worker calls make_worker() once, so that it has buffers of its own, and then
/// worker(draw, random) for the draws that it takes. `cost` is per draw, in `workers_for`'s units.
template <class MakeWorker>
void for_each_draw(const Draws& draws, double cost, MakeWorker make_worker) {
  if (draws.count < 1) throw InputError("at least one draw is needed");
  const SerialBlas serial;
  const int workers = workers_for(cost * draws.count, draws.count, draws.threads);
  std::atomic<Index> next = 0, done = 0;
  std::mutex mutex;
  std::condition_variable finished;
  int running = workers;

  const auto work = [&] {
    auto worker = make_worker();
    for (Index draw; (draw = next++) < draws.count; ++done) {
      Random random(draws.seed, draw);
      worker(draw, random);
    }
  };
  const auto report_progress = [&] {
    const auto all_done = [&] {
      std::unique_lock lock(mutex);
      return finished.wait_for(lock, std::chrono::milliseconds(50), [&] { return running == 0; });
    };
    while (!all_done())
      if (draws.progress) draws.progress(done);
  };
  parallel_for(workers + 1, [&](int task) {
    // However a task ends, no more draws start: either none is left, or it has thrown.
    const auto finish_task = [&] {
      next = draws.count;
      const std::lock_guard lock(mutex);
      if (task > 0 && --running == 0) finished.notify_one();
    };
    try {
      task == 0 ? report_progress() : work();
    } catch (...) {
      finish_task();
      throw;
    }
    finish_task();
  });
}

}  // namespace loadstone
