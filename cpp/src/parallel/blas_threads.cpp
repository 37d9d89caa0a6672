#include "parallel/blas_threads.hpp"

#include <algorithm>
#include <mutex>

#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

BlasThreadControl control;
std::mutex mutex;
int guards = 0;
int hosts_limit = 1;

}  // namespace

void install_thread_control(BlasThreadControl given) { control = given; }

SerialBlas::SerialBlas() {
  if (!control.set) return;
  const std::lock_guard lock(mutex);
  if (guards++ == 0) hosts_limit = control.get();
  if (hosts_limit > 1) control.set(1);
}

SerialBlas::~SerialBlas() {
  if (!control.set) return;
  const std::lock_guard lock(mutex);
  if (--guards == 0 && hosts_limit > 1) control.set(hosts_limit);
}

ThreadedBlas::ThreadedBlas(double work, int threads) {
  // OpenBLAS's threads spin for 0.1 s after a job, in the way of ours, so a short job gets none.
  constexpr double least_work = 4e9;
  if (!control.set || work < least_work) return;
  const std::lock_guard lock(mutex);
  lent_ = guards == 1;
  if (lent_) control.set(std::min(hosts_limit, thread_limit(threads)));
}

ThreadedBlas::~ThreadedBlas() {
  if (!lent_) return;
  const std::lock_guard lock(mutex);
  control.set(1);
}

}  // namespace loadstone
