#include "sparse/compressed.hpp"

#include <atomic>
#include <limits>
#include <numeric>

#include "data/read_cells.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

void check_starts(const Compressed& matrix) {
  bool valid = matrix.start(0) == 0 && matrix.entries() <= matrix.view().entries;
  with_integers(matrix.view().starts, [&](const auto* starts) {
    int descents = 0;
    for (Index line = 0, end = matrix.lines(); line < end; ++line)
      descents |= starts[line] > starts[line + 1];
    valid &= !descents;
  });
  if (!valid) throw InputError("the sparse matrix is corrupt: its index pointers are out of range");
}

/// Whether the indices increase strictly within each line. To vectorise, it counts the descents
/// over all the entries, and subtracts those at the start of a line.
template <class Integer>
bool indices_increase(const Compressed& matrix, const Integer* indices, Range lines) {
  const Index first = matrix.start(lines.begin), end = matrix.start(lines.end);
  if (first == end) return true;
  using Unsigned = std::make_unsigned_t<Integer>;
  const auto length = static_cast<Unsigned>(matrix.length());
  Integer out_of_range = static_cast<Unsigned>(indices[first]) >= length, descents = 0;
  visit_prefetching({first + 1, end}, matrix.entries(), indices, indices, [&](Index i) {
    out_of_range |= static_cast<Unsigned>(indices[i]) >= length;
    descents += indices[i] <= indices[i - 1];
  });
  if (out_of_range) refuse_indices();
  with_integers(matrix.view().starts, [&](const auto* starts) {
    for (Index line = lines.begin; line < lines.end; ++line) {
      const Index i = std::min<Index>(starts[line], end - 1);
      descents -= (i > first) & (starts[line] < starts[line + 1]) &
                  (indices[i] <= indices[std::max(i - 1, first)]);
    }
  });
  return descents == 0;
}

}  // namespace

void refuse_indices() {
  throw InputError("the sparse matrix is corrupt: it has indices out of range");
}

void check_structure(const SparseView& view) {
  for (const CellArray& array : {view.indices, view.starts})
    if (array.type != CellType::int32 && array.type != CellType::int64)
      throw InputError("a sparse matrix needs indices of 32 or 64 bits");
  if (std::min(view.rows, view.cols) < 0 ||
      std::max(view.rows, view.cols) > std::numeric_limits<std::int32_t>::max())
    throw InputError("a sparse matrix must have fewer than 2³¹ rows, and fewer than 2³¹ columns");
  check_starts(Compressed(view, {}));
}

bool is_canonical(const SparseView& view, int threads) {
  check_structure(view);
  const Compressed matrix(view, {});
  std::atomic<bool> canonical = true;
  const int workers =
      workers_for(40.0 * matrix.entries() + 100.0 * matrix.lines(), matrix.lines(), threads);
  parallel_for(workers, [&](int worker) {
    with_integers(view.indices, [&](const auto* indices) {
      matrix.for_each_batch(matrix.share(worker, workers), [&](Range batch) {
        if (!indices_increase(matrix, indices, batch)) canonical = false;
      });
    });
  });
  return canonical;
}

double* LineStore::writable_values(Lines& lines) {
  if (lines.values != values.data())
    values.assign(lines.values, lines.values + lines.starts[lines.count]);
  lines.values = values.data();
  return values.data();
}

void LineStore::transpose(const Lines& lines, Index length) {
  const Index entries = lines.starts[lines.count];
  // This is a counting sort, in which starts[i + 1] is line i's cursor.
  starts.assign(length + 2, 0);
  for (Index entry = 0; entry < entries; ++entry) ++starts[lines.indices[entry] + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  indices.resize(entries);
  values.resize(entries);
  for_each_entry(lines, [&](Index line, Index entry) {
    const Index to = starts[lines.indices[entry] + 1]++;
    indices[to] = static_cast<std::int32_t>(line);
    values[to] = lines.values[entry];
  });
  starts.pop_back();
}

Lines Compressed::read(Range lines, LineStore& store) const {
  const Index first = start(lines.begin), count = start(lines.end) - first;
  store.starts.resize(lines.size() + 1);
  with_integers(view_.starts, [&](const auto* starts) {
    std::transform(starts + lines.begin, starts + lines.end + 1, store.starts.begin(),
                   [first](Index start) { return start - first; });
  });
  Lines result{lines.size(), store.starts.data(), store.starts.data() + 1,
               static_cast<const std::int32_t*>(view_.indices.at(first)),
               static_cast<const double*>(view_.values.at(first))};
  if (view_.indices.type != CellType::int32) {
    const auto* wide = static_cast<const std::int64_t*>(view_.indices.at(first));
    store.indices.assign(wide, wide + count);
    result.indices = store.indices.data();
  }
  if (view_.values.type != CellType::float64 || !codes_.empty()) {
    store.values.resize(count);
    read_cells(view_.values.at(first), view_.values.type, count, 1, codes_, store.values.data());
    result.values = store.values.data();
  }
  return result;
}

Lines Compressed::read(Range lines, Range window, LineStore& store,
                       std::vector<Index>& cursors) const {
  if (window.size() == length()) return read(lines, store);
  store.starts.assign(1, 0);
  const Index entries = this->entries();
  with_integers(view_.indices, [&](const auto* indices) {
    for (Index line = lines.begin + std::ssize(cursors); line < lines.end; ++line)
      cursors.push_back(
          std::lower_bound(indices + start(line), indices + start(line + 1), window.begin) -
          indices);
    for (Index i = 0; i < lines.size(); ++i) {
      const Index upcoming = cursors[std::min(i + 4, lines.size() - 1)];
      for (Index entry = upcoming; entry < std::min(upcoming + 64, entries); entry += 8) {
        __builtin_prefetch(indices + entry);
        __builtin_prefetch(view_.values.at(entry));
      }
      const Index first = cursors[i], offset = store.starts.back();
      const Index limit = std::min(start(lines.begin + i + 1) - first, window.size());
      if (offset + limit > std::ssize(store.indices)) store.indices.resize(offset + limit);
      if (offset + limit > std::ssize(store.values)) store.values.resize(offset + limit);
      std::int32_t* to = store.indices.data() + offset;
      Index count = 0;
      for (; count < limit && indices[first + count] < window.end; ++count)
        to[count] = static_cast<std::int32_t>(indices[first + count] - window.begin);
      read_cells(view_.values.at(first), view_.values.type, count, 1, codes_,
                 store.values.data() + offset);
      cursors[i] += count;
      store.starts.push_back(offset + count);
    }
  });
  return store.lines();
}

Range Compressed::share(int part, int parts) const {
  const auto edge = [&](int i) {  // A line costs as much as four entries.
    const double target_cost = (entries() + 4.0 * lines()) * i / parts;
    Index low = 0;
    for (Index high = lines(); low < high;) {
      const Index middle = std::midpoint(low, high);
      start(middle) + 4.0 * middle < target_cost ? low = middle + 1 : high = middle;
    }
    return low;
  };
  return {edge(part), part + 1 == parts ? lines() : edge(part + 1)};
}

}  // namespace loadstone
