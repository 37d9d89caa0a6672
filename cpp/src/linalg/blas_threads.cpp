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

std::mutex mutex;  // of the guards and BLAS's limit; a fork holds it throughout
int guards = 0;
thread_local int own_guards = 0;
int hosts_limit = 1;

std::atomic<int> calls = 0;  // that are inside BLAS
std::atomic<bool> forking = false;

const lapack::ThreadControl& control() { return lapack::routines().threads; }

}  // namespace

void prepare_for_forks() {
#ifndef _WIN32
  constexpr auto before = [] {
    mutex.lock();
    forking = true;
    while (calls > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
  };
  constexpr auto in_parent = [] {
    forking = false;
    mutex.unlock();
  };
  constexpr auto in_child = [] {  // which has the forking thread alone
    if (guards > 0 && own_guards == 0 && hosts_limit > 1) control().set(hosts_limit);
    guards = own_guards;
    calls = 0;
    forking = false;
    mutex.unlock();
  };
  [[maybe_unused]] static const int once = pthread_atfork(before, in_parent, in_child);
#endif
}

BlasCall::BlasCall() {
  ++calls;
  if (!forking) return;
  --calls;
  const std::lock_guard after_the_fork(mutex);
  ++calls;
}

BlasCall::~BlasCall() { --calls; }

SerialBlas::SerialBlas() {
  if (!control().set) return;
  const std::lock_guard lock(mutex);
  ++own_guards;
  if (guards++ == 0) hosts_limit = control().get();
  if (hosts_limit > 1) control().set(1);
}

SerialBlas::~SerialBlas() {
  if (!control().set) return;
  const std::lock_guard lock(mutex);
  --own_guards;
  if (--guards == 0 && hosts_limit > 1) control().set(hosts_limit);
}

ThreadedBlas::ThreadedBlas(double work, int threads) {
  // OpenBLAS's threads spin for 0.1 s after a job, in the way of ours, so a short job gets none.
  constexpr double least_work = 4e9;
  if (!control().set || work < least_work) return;
  const std::lock_guard lock(mutex);
  lent_ = guards == 1;
  if (lent_) control().set(std::min(hosts_limit, thread_limit(threads)));
}

ThreadedBlas::~ThreadedBlas() {
  if (!lent_) return;
  const std::lock_guard lock(mutex);
  control().set(1);
}

}  // namespace loadstone
