// The caller's float32 arrays, as the kernels read them in place: whole lines, or windows of them.
#pragma once

#include "sparse/compressed.hpp"

namespace loadstone {

/// Cuts every line at the same indices, so that a pass can work on one window of them at a time.
class Windows {
 public:
  Windows(const Compressed& matrix, int threads);

  Index count() const { return count_; }
  Range indices(Index window) const;

  /// Returns the position of each line's first entry in this window, which may be `count()`.
  const Index* starts(Index window) const { return &cuts_[window * lines_]; }

 private:
  Index lines_, length_, count_;
  std::vector<Index> cuts_;
};

/// Calls visit(kernels, lines) for the entries from starts[i] up to ends[i] of `count` lines.
template <class Visit>
void with_stored_lines(const Compressed& matrix, Index count, const Index* starts,
                       const Index* ends, Index first_index, Visit&& visit) {
  const auto* values = static_cast<const float*>(matrix.view().values.data);
  with_integers(matrix.view().indices, [&]<class Integer>(const Integer* indices) {
    visit(kernels::sparse_products<float, Integer>(),
          kernels::LinesOf<float, Integer>{count, starts, ends, indices, values, first_index});
  });
}

template <class Visit>
void with_stored_lines(const Compressed& matrix, Range lines, Visit&& visit) {
  std::vector<Index> starts(lines.size() + 1);
  for (Index i = 0; i <= lines.size(); ++i) starts[i] = matrix.start(lines.begin + i);
  with_stored_lines(matrix, lines.size(), starts.data(), starts.data() + 1, 0, visit);
}

template <class Visit>
void with_stored_lines(const Compressed& matrix, const Windows& windows, Index window,
                       Visit&& visit) {
  with_stored_lines(matrix, matrix.lines(), windows.starts(window), windows.starts(window + 1),
                    windows.indices(window).begin, visit);
}

}  // namespace loadstone
