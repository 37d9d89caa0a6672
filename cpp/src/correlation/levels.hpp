// A variable coded by the order of its values, which is all that rank and ordinal methods use.
#pragma once

#include <vector>

#include "parallel/parallel_for.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

struct Levels {
  Vector values;           ///< the distinct values, ascending
  Vector counts;           ///< the frequency of each value
  std::vector<int> codes;  ///< the index of each row's level; `size()` if it is missing
  Index observed = 0;

  Index size() const { return std::ssize(values); }
  bool complete() const { return observed == std::ssize(codes); }
};

/// Copies the raw values, column-major. Missing values are NaN, or if `fill` the column's mean.
Matrix<double> raw_columns(const PreparedData& data, bool fill);

std::vector<Levels> levels_of_columns(View<const double> columns, int threads);

/// Calls visit(i, j) for every i > j, on several threads. `cost` is that of one call.
template <class Visit>
void for_each_pair(Index p, double cost, int threads, Visit visit) {
  // The columns go in passes of a fraction of a second, between which the host can interrupt.
  const auto width = static_cast<Index>(std::clamp(2e10 / (cost * p), 1.0, 1.0 * p));
  for_each_piece({0, p}, width, [&](Range cols) {
    const Index pairs = cols.size() * (2 * p - cols.begin - cols.end - 1) / 2;
    const int workers = workers_for(cost * pairs, std::min(pairs, p / 2), threads);
    parallel_for(workers, [&](int worker) {
      Visit local_visit = visit;  // Each worker's copy has its own scratch space.
      for (Index j = cols.begin, pair = 0; j < cols.end; ++j)
        for (Index i = j + 1; i < p; ++i)
          if (pair++ % workers == worker) local_visit(i, j);
    });
  });
}

}  // namespace loadstone
