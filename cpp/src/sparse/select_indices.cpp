#include "sparse/select_indices.hpp"

#include <cstring>
#include <numeric>

#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

/// Calls visit(size) with the size of a value as a compile-time constant.
template <class Visit>
void with_value_size(const CellArray& values, Visit&& visit) {
  switch (static_cast<const char*>(values.at(1)) - static_cast<const char*>(values.data)) {
    case 1:
      return visit(std::integral_constant<Index, 1>{});
    case 2:
      return visit(std::integral_constant<Index, 2>{});
    case 4:
      return visit(std::integral_constant<Index, 4>{});
    default:
      return visit(std::integral_constant<Index, 8>{});
  }
}

}  // namespace

IndexSelection::IndexSelection(const SparseView& matrix, std::span<const Index> kept, int threads)
    : matrix_(matrix, {}) {
  check_structure(matrix);
  const Index length = matrix_.length(), entries = matrix_.entries();
  new_index_.assign(length, -1);
  for (Index j = 0; j < std::ssize(kept); ++j) {
    if (kept[j] <= (j > 0 ? kept[j - 1] : -1) || kept[j] >= length)
      throw InputError("the selected positions must ascend, and lie within the matrix");
    new_index_[kept[j]] = static_cast<std::int32_t>(j);
  }
  workers_ = workers_for(60.0 * entries, matrix_.lines(), threads);
  starts_.resize(matrix_.lines() + 1);
  parallel_for(workers_, [&](int worker) {
    with_integers(matrix.indices, [&, new_index = new_index_.data()](const auto* indices) {
      const Range lines = matrix_.share(worker, workers_);
      for (Index line = lines.begin; line < lines.end; ++line) {
        const Range stored{matrix_.start(line), matrix_.start(line + 1)};
        Index count = 0;
        visit_prefetching(stored, entries, indices, indices, [&](Index entry) {
          if (static_cast<std::size_t>(indices[entry]) >= static_cast<std::size_t>(length))
            refuse_indices();
          count += new_index[indices[entry]] >= 0;
        });
        starts_[line + 1] = count;
        if (line % 256 == 0) check_interrupt();
      }
    });
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

void IndexSelection::copy(std::int32_t* to_indices, void* to_values) const {
  const SparseView& view = matrix_.view();
  const Index entries = matrix_.entries();
  const auto copy_lines = [&](Range lines, const auto* indices, auto size) {
    using Bytes = char[size];
    const auto* values = static_cast<const Bytes*>(view.values.data);
    const std::int32_t* new_index = new_index_.data();
    // Every entry's position is noted, and only a kept one's stays, which needs no branch.
    constexpr Index step = 1024;
    Index noted[step], to = starts_[lines.begin];
    for_each_piece({matrix_.start(lines.begin), matrix_.start(lines.end)}, step, [&](Range piece) {
      Index count = 0;
      visit_prefetching(piece, entries, indices, values, [&](Index entry) {
        noted[count] = entry;
        count += new_index[indices[entry]] >= 0;
      });
      for (Index i = 0; i < count; ++i) {
        to_indices[to + i] = new_index[indices[noted[i]]];
        std::memcpy(static_cast<Bytes*>(to_values) + to + i, values + noted[i], size);
      }
      to += count;
      check_interrupt_after(60.0 * step);
    });
  };
  parallel_for(workers_, [&](int worker) {
    with_integers(view.indices, [&](const auto* indices) {
      with_value_size(view.values, [&](auto size) {
        copy_lines(matrix_.share(worker, workers_), indices, size);
      });
    });
  });
}

}  // namespace loadstone
