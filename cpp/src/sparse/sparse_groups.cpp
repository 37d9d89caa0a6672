#include "sparse/sparse_groups.hpp"

#include <numeric>

#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

/// A standardised value is base + scale·(x − shift). As in `SparseCloud`, only a column without
/// implicit zeros is shifted, so an implicit zero has the value `base`.
struct Columns {
  Columns(const Compressed& matrix, const std::vector<Index>& stored, const Cloud& cloud) {
    const Standardization& z = cloud.standardization();
    for (Index j = 0; j < std::ssize(stored); ++j) {
      shift.push_back(stored[j] == matrix.view().rows ? z.center[j] : 0);
      const double own_base = (shift[j] - z.center[j]) * z.multiplier[j] + z.offset[j];
      base.push_back(own_base * cloud.factor());
      scale.push_back(z.multiplier[j] * cloud.factor());
      if (cloud.fills_missing()) fill.push_back((z.fill[j] - own_base) * cloud.factor());
    }
  }

  /// Returns an entry's standardised value less the base.
  double excess(Index j, double x) const {
    return x != x && !fill.empty() ? fill[j] : scale[j] * (x - shift[j]);
  }

  Vector shift, base, scale, fill;
};

/// Sorts the rows by group, so that a group's vector stays in the cache while its rows are read.
std::vector<Index> rows_by_group(std::span<const Index> groups, Index count) {
  std::vector<Index> next(count + 1), rows(groups.size());
  for (Index group : groups) ++next[group + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (Index i = 0; i < std::ssize(groups); ++i) rows[next[groups[i]]++] = i;
  return rows;
}

/// Calls visit(indices, values, count) for the entries of one line.
void read_line(const Compressed& matrix, Index line, LineStore& store, auto visit) {
  const Lines lines = matrix.read({line, line + 1}, store);
  const Index first = lines.starts[0], count = lines.starts[1] - first;
  visit(lines.indices + first, lines.values + first, count);
  check_interrupt_after(100.0 * count);
}

}  // namespace

Matrix<double> sparse_group_sums(const Compressed& matrix, const std::vector<Index>& stored,
                                 const Cloud& cloud, std::span<const Index> groups,
                                 std::span<const double> weights, Index count, int threads) {
  const Columns columns(matrix, stored, cloud);
  const Index n = matrix.view().rows, p = matrix.view().cols;
  auto sums = Matrix<double>::zeros(p, count);
  const int workers = workers_for(100.0 * matrix.entries(), matrix.by_row() ? count : p, threads);
  const std::vector<Index> rows = rows_by_group(groups, count);
  // Each worker has whole groups, or whole columns. A row of weight 0 may have missing values.
  const auto start_of_group = [&](Index at) {
    while (at > 0 && at < n && groups[rows[at]] == groups[rows[at - 1]]) ++at;
    return at;
  };
  parallel_for(workers, [&](int worker) {
    LineStore store;
    if (matrix.by_row()) {
      const Range own = share(n, worker, workers);
      for (Index at = start_of_group(own.begin), end = start_of_group(own.end); at < end; ++at) {
        const double weight = weights[rows[at]];
        if (weight == 0) continue;
        double* sum = &sums(0, groups[rows[at]]);
        read_line(matrix, rows[at], store, [&](auto* js, auto* xs, Index entries) {
          for (Index e = 0; e < entries; ++e) sum[js[e]] += weight * columns.excess(js[e], xs[e]);
        });
      }
      return;
    }
    const Range own = matrix.share(worker, workers);
    Vector sum;
    for (Index j = own.begin; j < own.end; ++j) {
      sum.assign(count, 0);
      read_line(matrix, j, store, [&](auto* is, auto* xs, Index entries) {
        for (Index e = 0; e < entries; ++e)
          if (weights[is[e]] != 0) sum[groups[is[e]]] += weights[is[e]] * columns.excess(j, xs[e]);
      });
      for (Index g = 0; g < count; ++g) sums(j, g) = sum[g];
    }
  });
  Vector totals(count);
  for (Index i = 0; i < n; ++i) totals[groups[i]] += weights[i];
  for (Index g = 0; g < count; ++g)
    for (Index j = 0; j < p; ++j) sums(j, g) += totals[g] * columns.base[j];
  return sums;
}

Vector sparse_group_products(const Compressed& matrix, const std::vector<Index>& stored,
                             const Cloud& cloud, std::span<const Index> groups,
                             View<const double> vectors, int threads) {
  const Columns columns(matrix, stored, cloud);
  const Index n = matrix.view().rows;
  Vector with_base(vectors.cols), products(n);
  for (Index g = 0; g < vectors.cols; ++g)
    for (Index j = 0; j < vectors.rows; ++j) with_base[g] += columns.base[j] * vectors(j, g);
  for (Index i = 0; i < n; ++i) products[i] = with_base[groups[i]];
  if (!matrix.by_row()) {
    LineStore store;
    for (Index j = 0; j < vectors.rows; ++j)
      read_line(matrix, j, store, [&](auto* is, auto* xs, Index entries) {
        for (Index e = 0; e < entries; ++e)
          products[is[e]] += columns.excess(j, xs[e]) * vectors(j, groups[is[e]]);
      });
    return products;
  }
  const std::vector<Index> rows = rows_by_group(groups, vectors.cols);
  const int workers = workers_for(100.0 * matrix.entries(), n, threads);
  parallel_for(workers, [&](int worker) {
    LineStore store;
    const Range own = share(n, worker, workers);
    for (Index at = own.begin; at < own.end; ++at)
      read_line(matrix, rows[at], store, [&, i = rows[at]](auto* js, auto* xs, Index entries) {
        double sum = 0;
        for (Index e = 0; e < entries; ++e)
          sum += columns.excess(js[e], xs[e]) * vectors(js[e], groups[i]);
        products[i] += sum;
      });
  });
  return products;
}

}  // namespace loadstone
