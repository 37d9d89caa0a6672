// Either our workers or BLAS's run in parallel, never both. Where BLAS's limit is process-wide,
// these guards count their users, and the last one out restores it. Where each thread has its own,
// it is set for each call into BLAS, on the thread that makes the call.
#pragma once

namespace loadstone {

/// Installs fork handlers: a fork waits for the calls inside BLAS, and the child gets back the
/// host's thread limit. Call this after BLAS is loaded, so that they run before BLAS's own handler.
void prepare_for_forks();

/// Returns BLAS's thread limit as the host set it, whatever the guards have made of it since.
int host_blas_limit();

/// Marks one call into BLAS. A fork during the call would stop the threads that it is using, and
/// leave the child with BLAS's locks held.
class BlasCall {
 public:
  BlasCall();
  ~BlasCall();
  BlasCall(const BlasCall&) = delete;
  BlasCall& operator=(const BlasCall&) = delete;

 private:
  int previous_local_limit_ = 0;
};

/// Holds BLAS to one thread. Every public call that reaches BLAS starts with one.
class SerialBlas {
 public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
};

/// Within a SerialBlas, raises BLAS's thread limit for one large factorisation, unless another call
/// or an outer guard needs it serial.
class ThreadedBlas {
 public:
  ThreadedBlas(double work, int threads);
  ~ThreadedBlas();
  ThreadedBlas(const ThreadedBlas&) = delete;
  ThreadedBlas& operator=(const ThreadedBlas&) = delete;

 private:
  bool raised_ = false;
};

}  // namespace loadstone
