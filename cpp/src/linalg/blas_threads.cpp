#include "linalg/blas_threads.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <limits>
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
int host_limit = 1, imposed_limit = 1;

// This thread's calls get this many threads, if BLAS has a limit for each thread.
thread_local int local_limit = 1;

std::atomic<int> calls_in_blas = 0;
std::atomic<bool> forking = false;

const lapack::ThreadControl& control() { return lapack::routines().threads; }

/// A process-wide limit that is not the one imposed here comes from the host, and is kept for it.
void note_host_limit() {
  const int current = control().get();
  if (guards == 0 || current != imposed_limit) host_limit = imposed_limit = current;
}

/// Changes a process-wide limit to at most `limit`, and never to more than the host's.
void impose(int limit) {
  if (!control().set) return;
  note_host_limit();
  limit = std::min(limit, host_limit);
  if (limit != imposed_limit) control().set(imposed_limit = limit);
}

constexpr int unlimited = std::numeric_limits<int>::max();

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
    if (guards > 0 && thread_guards == 0) impose(unlimited);
    guards = thread_guards;
    calls_in_blas = 0;
    forking = false;
    mutex.unlock();
  };
  [[maybe_unused]] static const int once = pthread_atfork(before, in_parent, in_child);
#endif
}

int host_blas_limit() {
  if (!control().set) return control().get ? control().get() : unlimited;
  const std::lock_guard lock(mutex);
  note_host_limit();
  return host_limit;
}

BlasCall::BlasCall() {
  ++calls_in_blas;
  if (forking) {
    --calls_in_blas;
    const std::lock_guard after_the_fork(mutex);
    ++calls_in_blas;
  }
  if (control().exchange_local) previous_local_limit_ = control().exchange_local(local_limit);
}

BlasCall::~BlasCall() {
  if (control().exchange_local) control().exchange_local(previous_local_limit_);
  --calls_in_blas;
}

SerialBlas::SerialBlas() {
  if (!control().get) return;
  const std::lock_guard lock(mutex);
  impose(1);
  ++thread_guards, ++guards;
}

SerialBlas::~SerialBlas() {
  if (!control().get) return;
  const std::lock_guard lock(mutex);
  if (guards == 1) impose(unlimited);
  --thread_guards, --guards;
}

ThreadedBlas::ThreadedBlas(double work, int threads) {
  // OpenBLAS's threads spin for 0.1 s after a job and compete with ours, so a short job gets none.
  constexpr double min_work = 4e9;
  if (!control().get || work < min_work) return;
  const int limit = std::min(host_blas_limit(), thread_limit(threads));
  const std::lock_guard lock(mutex);
  raised_ = guards == 1;
  if (raised_) impose(local_limit = limit);
}

ThreadedBlas::~ThreadedBlas() {
  if (!raised_) return;
  const std::lock_guard lock(mutex);
  impose(local_limit = 1);
}

}  // namespace loadstone
