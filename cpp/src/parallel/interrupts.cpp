#include "parallel/interrupts.hpp"

namespace loadstone {

void check_interrupt() {
  for (const StopRequest* request = stop_request; request; request = request->outer)
    if (request->is_made) throw Stopped{};
  if (before_each_pass) before_each_pass();
}

void check_interrupt_after(double work) {
  thread_local double unchecked = 0;
  if ((unchecked += work) < 5e7) return;
  unchecked = 0;
  check_interrupt();
}

}  // namespace loadstone
