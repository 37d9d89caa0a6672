#include "sparse/compressed.hpp"

#include <atomic>
#include <limits>
#include <numeric>

#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

/// Calls visit(pointer) with the integers in their own type.
template <class Visit>
auto with_integers(const CellArray& array, Visit&& visit) {
  if (array.type == CellType::int32) return visit(static_cast<const std::int32_t*>(array.data));
  return visit(static_cast<const std::int64_t*>(array.data));
}

void check_starts(const Compressed& matrix) {
  bool sound = matrix.start(0) == 0 && matrix.entries() <= matrix.view().entries;
  for (Index line = 0; line < matrix.lines(); ++line)
    sound &= matrix.start(line) <= matrix.start(line + 1);
  if (!sound) throw InputError("the sparse matrix is corrupt: its index pointers are out of range");
}

}  // namespace

bool is_canonical(const SparseView& view, int threads) {
  for (const CellArray& array : {view.indices, view.starts})
    if (array.type != CellType::int32 && array.type != CellType::int64)
      throw InputError("a sparse matrix needs indices of 32 or 64 bits");
  if (std::min(view.rows, view.cols) < 0 ||
      std::max(view.rows, view.cols) > std::numeric_limits<std::int32_t>::max())
    throw InputError("a sparse matrix must have fewer than 2³¹ rows, and fewer than 2³¹ columns");
  const Compressed matrix(view, {});
  check_starts(matrix);
  std::atomic<bool> canonical = true;
  const int workers = workers_for(40.0 * matrix.entries(), matrix.lines(), threads);
  parallel_for(workers, [&](int worker) {
    const Range own = matrix.share(worker, workers);
    with_integers(view.indices, [&](const auto* indices) {
      for (Index line = own.begin; line < own.end; ++line) {
        const Index first = matrix.start(line), end = matrix.start(line + 1);
        if (first == end) continue;
        int falls = 0;
        for (Index i = first + 1; i < end; ++i) falls |= indices[i] <= indices[i - 1];
        const auto [low, high] = falls ? std::minmax_element(indices + first, indices + end)
                                       : std::pair{indices + first, indices + end - 1};
        if (*low < 0 || *high >= matrix.length())
          throw InputError("the sparse matrix is corrupt: it has indices out of range");
        if (falls) canonical = false;
      }
    });
  });
  return canonical;
}

double* LineStore::own_values(Lines& lines) {
  if (lines.values != values.data())
    values.assign(lines.values, lines.values + lines.starts[lines.count]);
  lines.values = values.data();
  return values.data();
}

void LineStore::transpose(const Lines& lines, Index length) {
  const Index entries = lines.starts[lines.count];
  starts.assign(length + 2, 0);  // a counting sort, in which starts[i + 1] is line i's cursor
  for (Index entry = 0; entry < entries; ++entry) ++starts[lines.indices[entry] + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  indices.resize(entries);
  values.resize(entries);
  for (Index line = 0; line < lines.count; ++line) {
    for (Index entry = lines.starts[line]; entry < lines.starts[line + 1]; ++entry) {
      const Index to = starts[lines.indices[entry] + 1]++;
      indices[to] = static_cast<std::int32_t>(line);
      values[to] = lines.values[entry];
    }
  }
  starts.pop_back();
}

Lines Compressed::read(Range lines, LineStore& store) const {
  const Index first = start(lines.begin), count = start(lines.end) - first;
  store.starts.resize(lines.size() + 1);
  for (Index i = 0; i <= lines.size(); ++i) store.starts[i] = start(lines.begin + i) - first;
  Lines found{lines.size(), store.starts.data(),
              static_cast<const std::int32_t*>(view_.indices.at(first)),
              static_cast<const double*>(view_.values.at(first))};
  if (view_.indices.type != CellType::int32) {
    const auto* wide = static_cast<const std::int64_t*>(view_.indices.at(first));
    store.indices.assign(wide, wide + count);
    found.indices = store.indices.data();
  }
  if (view_.values.type != CellType::float64 || !std::isnan(code_)) {
    store.values.resize(count);
    kernels::active().widen(view_.values.at(first), view_.values.type, count, 1, code_,
                            store.values.data());
    found.values = store.values.data();
  }
  return found;
}

Lines Compressed::read(Range lines, Range window, LineStore& store) const {
  store.starts.assign(1, 0);
  store.indices.clear();
  store.values.clear();
  with_integers(view_.indices, [&](const auto* indices) {
    for (Index line = lines.begin; line < lines.end; ++line) {
      const auto* end = indices + start(line + 1);
      const auto* first = std::lower_bound(indices + start(line), end, window.begin);
      for (const auto* index = first; index < end && *index < window.end; ++index)
        store.indices.push_back(static_cast<std::int32_t>(*index - window.begin));
      const Index done = store.starts.back(), total = std::ssize(store.indices);
      store.values.resize(total);
      kernels::active().widen(view_.values.at(first - indices), view_.values.type, total - done, 1,
                              code_, store.values.data() + done);
      store.starts.push_back(total);
    }
  });
  return store.lines();
}

Range Compressed::share(int part, int parts) const {
  const auto edge = [&](int i) {  // a line costs as much as a few entries
    const double goal = (entries() + 4.0 * lines()) * i / parts;
    Index low = 0;
    for (Index high = lines(); low < high;) {
      const Index middle = std::midpoint(low, high);
      start(middle) + 4.0 * middle < goal ? low = middle + 1 : high = middle;
    }
    return low;
  };
  return {edge(part), part + 1 == parts ? lines() : edge(part + 1)};
}

}  // namespace loadstone
