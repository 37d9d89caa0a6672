#include "sparse/stored_lines.hpp"

#include "parallel/parallel_for.hpp"

namespace loadstone {

Windows::Windows(const Compressed& matrix, int threads)
    : lines_(matrix.lines()), length_(matrix.length()) {
  // A window's vectors fit the L2 cache, unless that leaves a line too few entries to pay for a
  // cut.
  const Index most = 1 + matrix.entries() / (64 * lines_ + 1);
  const int workers = workers_for(100.0 * matrix.entries(), most, threads);
  count_ = (std::min(most, 1 + length_ / 4096) + workers - 1) / workers * workers;
  cuts_.resize((count_ + 1) * lines_);
  parallel_for(workers, [&](int worker) {
    with_integers(matrix.view().indices, [&](const auto* stored) {
      const Range lines = share(lines_, worker, workers);
      for (Index line = lines.begin; line < lines.end; ++line) {
        const auto *at = stored + matrix.start(line), *end = stored + matrix.start(line + 1);
        for (Index window = 0; window <= count_; ++window) {
          at = std::lower_bound(at, end, indices(window).begin);
          cuts_[window * lines_ + line] = at - stored;
        }
      }
    });
  });
}

Range Windows::indices(Index window) const { return share(length_, window, count_); }

}  // namespace loadstone
