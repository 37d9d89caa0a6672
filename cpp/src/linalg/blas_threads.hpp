// Either our workers or BLAS's run in parallel, never both. BLAS's limit is process-wide, so these
// guards count their users, and the last one out restores it.
#pragma once

namespace loadstone {

/// From now on, a fork waits for the calls that are inside BLAS, and the child gets back the limit
/// that other threads held. Call it after BLAS is loaded, so that it acts before BLAS's own
/// handler.
void prepare_for_forks();

/// Marks one call into BLAS. A fork within it would stop BLAS's threads under it, and leave the
/// child with BLAS's locks held.
class BlasCall {
 public:
  BlasCall();
  ~BlasCall();
  BlasCall(const BlasCall&) = delete;
  BlasCall& operator=(const BlasCall&) = delete;
};

/// Holds BLAS to one thread. Every public call that reaches BLAS starts with one.
class SerialBlas {
 public:
  SerialBlas();
  ~SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
};

/// Within a SerialBlas, lends BLAS threads for one large factorisation, unless another call or
/// an outer guard needs it serial.
class ThreadedBlas {
 public:
  ThreadedBlas(double work, int threads);
  ~ThreadedBlas();
  ThreadedBlas(const ThreadedBlas&) = delete;
  ThreadedBlas& operator=(const ThreadedBlas&) = delete;

 private:
  bool lent_ = false;
};

}  // namespace loadstone
