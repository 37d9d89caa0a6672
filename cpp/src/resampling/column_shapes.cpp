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
  for_each_cell(*data.source, [&](Index, Index j, double x) {
    nonzero += x != 0;
    if (std::isnan(x)) return;
    const double z = standardized(data.standardization, j, x);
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
  return {data.source->rows() * std::pow(sum / weights, 2) <= largest_kurtosis,
          static_cast<double>(nonzero)};
}

}  // namespace loadstone
