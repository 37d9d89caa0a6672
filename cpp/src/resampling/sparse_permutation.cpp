#include "resampling/sparse_permutation.hpp"

#include <cmath>
#include <numeric>

#include "resampling/column_shapes.hpp"

namespace loadstone {

SparseColumns::SparseColumns(const PreparedData& data)
    : rows(data.source->rows()), values(data.source->cols()), sums(data.source->cols()) {
  const double length = std::sqrt(data.divisor);
  for_each_cell(*data.source, [&](Index, Index j, double x) {
    if (x != 0) sums[j] += values[j].emplace_back(x * data.standardization.multiplier[j] / length);
  });
}

template <class T>
void SparsePermutation::draw(const SparseColumns& columns, Random& random, View<T> correlations) {
  const auto n = static_cast<std::uint32_t>(columns.rows);
  rows_.resize(n);
  std::iota(rows_.begin(), rows_.end(), 0);
  last_in_row_.assign(n, -1);
  entries_.clear();
  for (int j = 0; j < correlations.cols; ++j) {
    products_.assign(j, 0);
    // The first steps of a Fisher–Yates shuffle choose distinct rows.
    for (std::uint32_t taken = 0; double value : columns.values[j]) {
      std::swap(rows_[taken], rows_[taken + random.below(n - taken, random.bits() >> 32)]);
      int& last = last_in_row_[rows_[taken++]];
      for (int at = last; at >= 0; at = entries_[at].previous)
        products_[entries_[at].column] += value * entries_[at].value;
      entries_.push_back({value, j, std::exchange(last, static_cast<int>(entries_.size()))});
    }
    for (int i = 0; i < j; ++i)
      correlations(j, i) = static_cast<T>(products_[i] - columns.sums[i] * columns.sums[j] / n);
    correlations(j, j) = 1;
  }
}

template void SparsePermutation::draw(const SparseColumns&, Random&, View<float>);
template void SparsePermutation::draw(const SparseColumns&, Random&, View<double>);

}  // namespace loadstone
