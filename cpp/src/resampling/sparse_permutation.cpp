#include "resampling/sparse_permutation.hpp"

#include <cmath>
#include <numeric>

#include "resampling/column_shapes.hpp"

namespace loadstone {

SparseColumns::SparseColumns(const PreparedData& data, bool flip)
    : rows(data.source->rows()), values(data.source->cols()), places(flip ? values.size() : 0) {
  const double length = std::sqrt(data.divisor);
  for_each_cell(*data.source, [&](Index i, Index j, double x) {
    if (x == 0) return;
    values[j].push_back(x * data.standardization.multiplier[j] / length);
    if (flip) places[j].push_back(static_cast<int>(i));
  });
}

template <class T>
void SparsePermutation::draw(const SparseColumns& columns, Random& random, View<T> correlations) {
  const auto n = static_cast<std::uint32_t>(columns.rows);
  rows_.resize(n);
  std::iota(rows_.begin(), rows_.end(), 0);
  last_in_row_.assign(n, -1);
  entries_.clear();
  const bool flip = !columns.places.empty();
  Vector sums(correlations.cols);
  for (int j = 0; j < correlations.cols; ++j) {
    products_.assign(j, 0);
    double squares = 0;
    for (std::uint32_t taken = 0; double value : columns.values[j]) {
      if (flip)
        value *= 1 - 2 * static_cast<int>(random.bits() >> 63);
      else  // The first steps of a Fisher–Yates shuffle choose distinct rows.
        std::swap(rows_[taken], rows_[taken + random.below(n - taken, random.bits() >> 32)]);
      int& last = last_in_row_[(flip ? columns.places[j] : rows_)[taken++]];
      sums[j] += value, squares += value * value;
      for (int at = last; at >= 0; at = entries_[at].previous)
        products_[entries_[at].column] += value * entries_[at].value;
      entries_.push_back({value, j, std::exchange(last, static_cast<int>(entries_.size()))});
    }
    for (int i = 0; i < j; ++i)
      correlations(j, i) = static_cast<T>(products_[i] - sums[i] * sums[j] / n);
    correlations(j, j) = static_cast<T>(squares - sums[j] * sums[j] / n);
  }
}

template void SparsePermutation::draw(const SparseColumns&, Random&, View<float>);
template void SparsePermutation::draw(const SparseColumns&, Random&, View<double>);

}  // namespace loadstone
