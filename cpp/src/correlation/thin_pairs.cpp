#include "correlation/thin_pairs.hpp"

#include <cmath>

#include "correlation/low_rank_completion.hpp"
#include "data/checks.hpp"
#include "data/memory.hpp"

namespace loadstone {
namespace {

struct CountRange {
  double smallest = HUGE_VAL, largest = 0;
};

CountRange range_of(View<const double> counts) {
  CountRange range;
  for (Index j = 0; j < counts.cols; ++j)
    for (Index i = j + 1; i < counts.rows; ++i)
      range = {std::min(range.smallest, counts(i, j)), std::max(range.largest, counts(i, j))};
  return range;
}

/// Returns the smallest group of variables that has no pair with any other variable.
std::vector<Index> smallest_group(View<const double> counts) {
  std::vector<Index> smallest;
  std::vector<bool> reached(counts.rows);
  for (Index first = 0; first < counts.rows; ++first) {
    if (reached[first]) continue;
    reached[first] = true;
    std::vector<Index> group{first};
    for (Index next = 0; next < std::ssize(group) && std::ssize(group) < counts.rows; ++next)
      for (Index i = 0; i < counts.rows; ++i)
        if (!reached[i] && counts(i, group[next]) > 0) reached[i] = true, group.push_back(i);
    if (smallest.empty() || group.size() < smallest.size()) smallest = std::move(group);
  }
  std::ranges::sort(smallest);
  return smallest;
}

}  // namespace

Matrix<double> pair_weights(View<const double> counts) {
  const CountRange range = range_of(counts);
  const double full = 0.8 * range.largest;
  if (range.smallest >= full) return {};
  Matrix<double> weights(counts.rows, counts.cols);
  for (Index j = 0; j < counts.cols; ++j)
    for (Index i = 0; i < counts.rows; ++i)
      weights(i, j) = i == j ? 1 : std::min(1.0, counts(i, j) / full);
  return weights;
}

double thin_pair_limit(View<const double> counts) {
  return std::min(50.0, range_of(counts).largest / 4);
}

void check_pair_counts(View<const double> counts, Index p) {
  check_shape(counts);
  bool valid = counts.rows == p && counts.cols == p;
  for (Index j = 0; j < p && valid; ++j)
    for (Index i = j + 1; i < p; ++i)
      valid &= std::isfinite(counts(i, j)) && counts(i, j) >= 0 && counts(i, j) == counts(j, i);
  if (!valid) throw InputError("the pair counts must be p × p, symmetric, finite and not negative");
  if (std::vector<Index> group = smallest_group(counts); std::ssize(group) < p)
    throw InputError(
        "the variables fall into groups that no correlation connects (each pair between them is "
        "never observed together, or constant in the rows that have both), so analyse the groups "
        "apart; the smallest is",
        std::move(group));
}

Matrix<double> blend_thin_pairs(View<const double> r, View<const double> counts, int threads) {
  const double limit = thin_pair_limit(counts);
  if (range_of(counts).smallest >= limit) return {};
  require_matrices(r.rows, 4);
  Matrix<double> blended = low_rank_completion(r, counts, threads);
  for (Index j = 0; j < r.cols; ++j) {
    for (Index i = 0; i < r.rows; ++i) {
      const double own = i == j ? 1 : std::min(1.0, counts(i, j) / limit);
      blended(i, j) = own * r(i, j) + (1 - own) * blended(i, j);
    }
  }
  return blended;
}

}  // namespace loadstone
