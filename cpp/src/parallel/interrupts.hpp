// Long work stops at checks that lie a fraction of a second apart, on every thread.
#pragma once

#include <atomic>

namespace loadstone {

/// This hook runs before each pass and at each check, on whichever thread makes it. A host may set
/// it to a function that throws to stop the work, as Python does for Ctrl-C.
inline void (*before_each_pass)() = nullptr;

/// A call into BLAS or LAPACK that would cost more than this is cut into panels, with a check after
/// each. The unit is that of `workers_for`.
inline double longest_call = 1e10;

/// The tasks of one `parallel_for` share this. They also stop with the tasks of an outer one.
struct StopRequest {
  const StopRequest* outer;
  std::atomic<bool> is_made = false;
};

inline thread_local const StopRequest* stop_request = nullptr;

/// A task throws this to end early, after another task has thrown the cause.
struct Stopped {};

/// Throws if the host or another task wants the work to stop.
void check_interrupt();

/// Does the same once this thread's `work` adds up to about a millisecond.
void check_interrupt_after(double work);

}  // namespace loadstone
