#include "linalg/blas_threads.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#include "linalg/lapack_routines.hpp"
#include "parallel/parallel_for.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

namespace loadstone {
namespace {

// The mutex protects the guard counts and BLAS's thread limit. A fork holds it throughout.
std::mutex mutex;
int guards = 0;
thread_local int thread_guards = 0;
int host_limit = 1;

std::atomic<int> calls_in_blas = 0;
std::atomic<bool> forking = false;

const lapack::ThreadControl& control() { return lapack::routines().threads; }

}  // namespace

void prepare_for_forks() {
#ifndef _WIN32
  constexpr auto before = [] {
    mutex.lock();
    forking = true;
    while (calls_in_blas > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
  };
  constexpr auto in_parent = [] {
    forking = false;
    mutex.unlock();
  };
  constexpr auto in_child = [] {  // The child has only the forking thread.
    if (guards > 0 && thread_guards == 0 && host_limit > 1) control().set(host_limit);
    guards = thread_guards;
    calls_in_blas = 0;
    forking = false;
    mutex.unlock();
  };
  [[maybe_unused]] static const int once = pthread_atfork(before, in_parent, in_child);
#endif
}

BlasCall::BlasCall() {
  ++calls_in_blas;
  if (!forking) return;
  --calls_in_blas;
  const std::lock_guard after_the_fork(mutex);
  ++calls_in_blas;
}

BlasCall::~BlasCall() { --calls_in_blas; }

SerialBlas::SerialBlas() {
  if (!control().set) return;
  const std::lock_guard lock(mutex);
  ++thread_guards;
  if (guards++ == 0) host_limit = control().get();
  if (host_limit > 1) control().set(1);
}

SerialBlas::~SerialBlas() {
  if (!control().set) return;
  const std::lock_guard lock(mutex);
  --thread_guards;
  if (--guards == 0 && host_limit > 1) control().set(host_limit);
}

ThreadedBlas::ThreadedBlas(double work, int threads) {
  // OpenBLAS's threads spin for 0.1 s after a job and compete with ours, so a short job gets none.
  constexpr double min_work = 4e9;
  if (!control().set || work < min_work) return;
  const std::lock_guard lock(mutex);
  raised_ = guards == 1;
  if (raised_) control().set(std::min(host_limit, thread_limit(threads)));
}

ThreadedBlas::~ThreadedBlas() {
  if (!raised_) return;
  const std::lock_guard lock(mutex);
  control().set(1);
}

}  // namespace loadstone
