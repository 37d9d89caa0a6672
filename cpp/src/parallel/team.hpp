// A thread pool for a long sequence of jobs that are each too short to start threads for.
#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace loadstone {

/// The threads spin between jobs, and end with the team. Each does its own part of a job and then
/// any part that no other has begun, so a descheduled thread delays nobody.
class Team {
 public:
  /// A job is task(0) … task(parts − 1). The task must not throw.
  Team(int parts, std::function<void(int)> task);
  ~Team();

  void run_job();

 private:
  void take_parts(int worker, long job);

  struct alignas(64) Counter {  // A cache line each avoids false sharing.
    std::atomic<long> value = 0;
  };
  std::function<void(int)> task_;
  Counter job_, parts_done_;  // Job −1 tells the threads to end.
  std::vector<Counter> last_job_of_part_;
  std::vector<std::thread> threads_;
};

}  // namespace loadstone
