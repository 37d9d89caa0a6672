#include "resampling/column_shapes.hpp"

#include <cmath>

namespace loadstone {

// Under permutation, the correlation of two columns with excess kurtoses κᵢ and κⱼ has the variance
// that it has for normal data, and an excess kurtosis of about κᵢ·κⱼ/n. For columns that are mostly
// zero, that is the reciprocal of the expected number of rows in which both are not. The normal
// approximation is accepted when that number is at least 20, or the equivalent for other shapes.
ColumnShapes column_shapes(const PreparedData& data, const Adjustment& divisors) {
  constexpr double largest_kurtosis = 1.0 / 20;
  const Index p = data.source->cols();
  Vector observed(p), squares(p), fourth_powers(p);
  Index nonzero = 0;
  // The sample takes a run of 64 rows from each period, whose length is a power of two.
  constexpr Index run = 64, most_columns = 128, most_cells = 1 << 18;
  const Index n = data.source->rows(), cols = std::min(p, most_columns);
  int shift = 6;
  while ((n >> shift) * run * cols > most_cells) ++shift;
  const Index mask = (Index{1} << shift) - 1;
  Matrix<double> sample((n >> shift) * run + std::min(n & mask, run), cols);
  std::vector<int> place(p, -1);
  for (int j = 0; j < cols; ++j) place[j * p / cols] = j;
  for_each_cell(*data.source, [&](Index i, Index j, double x) {
    nonzero += x != 0;
    const double z = standardized(data.standardization, j, x);
    if ((i & mask) < run && place[j] >= 0) sample((i >> shift) * run + (i & mask), place[j]) = z;
    if (std::isnan(x)) return;
    observed[j] += 1, squares[j] += z * z, fourth_powers[j] += z * z * z * z;
  });
  Preparation preparation;
  preparation.scale = divisors;
  check_adjustments(preparation, p);
  Vector sd(p);
  for (Index j = 0; j < p; ++j) {
    const double raw_sd = 1 / data.standardization.multiplier[j];
    sd[j] = raw_sd / scale_of(divisors, j, raw_sd);
  }
  const double largest_sd = std::ranges::max(sd);
  double sum = 0, weights = 0;
  for (Index j = 0; j < p; ++j) {
    // Normal samples of size m have a mean kurtosis of 3·(m − 1)/(m + 1). With missing values, a
    // pair has about mᵢ·mⱼ/n rows.
    const double m = observed[j], weight = std::pow(sd[j] / largest_sd, 2);
    const double excess = m * fourth_powers[j] / (squares[j] * squares[j]) - 3 * (m - 1) / (m + 1);
    sum += weight * std::abs(excess) / m, weights += weight;
  }
  return {n * std::pow(sum / weights, 2) <= largest_kurtosis, static_cast<double>(nonzero),
          std::move(sample)};
}

}  // namespace loadstone
