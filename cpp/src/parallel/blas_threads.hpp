// Either our workers or BLAS's run in parallel, never both. BLAS's limit is process-wide, so these
// guards count their users, and the last one out restores it.
#pragma once

#include "loadstone/lapack_table.hpp"

namespace loadstone {

void install_thread_control(BlasThreadControl control);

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
