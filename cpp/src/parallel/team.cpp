#include "parallel/team.hpp"

#include <system_error>

namespace loadstone {
namespace {

template <class Test>
void wait_until(Test is_ready) {
  constexpr int spins = 20'000;  // This many take some microseconds.
  for (int i = 0; !is_ready(); i += i < spins)
    if (i == spins) std::this_thread::yield();
}

}  // namespace

Team::Team(int parts, std::function<void(int)> task)
    : task_(std::move(task)), last_job_of_part_(parts) {
  threads_.reserve(parts);
  const auto serve = [this](int worker) {
    for (long job = 0; job >= 0;) {
      wait_until([&] { return job_.value != job; });
      if (job = job_.value; job > 0) take_parts(worker, job);
    }
  };
  try {
    for (int worker = 1; worker < parts; ++worker) threads_.emplace_back(serve, worker);
  } catch (const std::system_error&) {  // The existing threads take the remaining parts.
  }
}

Team::~Team() {
  job_.value = -1;
  for (std::thread& thread : threads_) thread.join();
}

void Team::take_parts(int worker, long job) {
  const int parts = static_cast<int>(last_job_of_part_.size());
  for (int i = 0; i < parts; ++i) {
    const int part = (worker + i) % parts;
    std::atomic<long>& last_job = last_job_of_part_[part].value;
    long previous_job = job - 1;
    if (last_job != previous_job || !last_job.compare_exchange_strong(previous_job, job)) continue;
    task_(part);
    ++parts_done_.value;
  }
}

void Team::run_job() {
  const long job = ++job_.value;
  take_parts(0, job);
  wait_until([&] { return parts_done_.value == job * std::ssize(last_job_of_part_); });
}

}  // namespace loadstone
