// Let z be a column's normal scores, and u the part of z² that is not linear in z. If the columns
// are increasing functions of normal variables with correlations ρ, then by Mehler's formula
// |corr(uᵢ, uⱼ)| ≤ ρᵢⱼ². A scale that a row's cells share adds to every such correlation.
#include "resampling/row_scales.hpp"

#include <cmath>

#include "linalg/multiply.hpp"
#include "resampling/column_shapes.hpp"
#include "resampling/factor_sampler.hpp"

namespace loadstone {
namespace {

/// Returns by how many standard errors Σ corr(uᵢ, uⱼ) exceeds Σ ρᵢⱼ², over the pairs i ≠ j.
/// `slopes` has each column's correlation with its normal variable.
double excess_dependence(View<const double> scores, const Gaps& gaps, const Vector& slopes) {
  const Index n = scores.rows, p = scores.cols;
  auto z = Matrix<float>::copy_of(scores);
  to_unit_columns(z.view(), gaps);
  Matrix<float> u(n, p);
  for (Index j = 0; j < p; ++j) {
    const Index observed = n - std::ssize(gaps.rows[j]);
    float skew = 0;
    for (Index i = 0; i < n; ++i) skew += z(i, j) * z(i, j) * z(i, j);
    for (Index i = 0; i < n; ++i) u(i, j) = std::sqrt(1.f * observed) * z(i, j) * (z(i, j) - skew);
  }
  to_unit_columns(u.view(), gaps);  // A column with two values has no u, and becomes zero.

  auto r = Matrix<float>::zeros(p, p), of_u = Matrix<float>::zeros(p, p);
  add_outer_square(z.view().transposed(), r.view());
  add_outer_square(u.view().transposed(), of_u.view());
  const Matrix<double> counts = gaps.pair_counts(n);
  double sum = 0, bound = 0, independent = 0;
  for (Index j = 0; j < p; ++j) {
    for (Index i = j + 1; i < p; ++i) {
      if (counts(i, j) == 0 || of_u(i, i) == 0 || of_u(j, j) == 0) continue;
      const double share = overlap(counts, i, j), noise = share * share / counts(i, j);
      sum += 2 * of_u(i, j), independent += 2 * noise;
      bound += 2 * (r(i, j) * r(i, j) - noise) / share / std::pow(slopes[i] * slopes[j], 2);
    }
  }
  if (independent == 0) return 0;
  // The variance is that of independent columns, plus that of one factor, whose u has kurtosis 15.
  bound = std::max(bound, 0.0);
  return (sum - bound) / std::sqrt(2 * independent + bound * (4 * p + 14 * bound) / n);
}

}  // namespace

bool row_scales_vary(View<const double> cells, bool nearly_normal) {
  constexpr double critical = 3;
  const Gaps gaps(cells, cells.cols);
  Vector slopes(cells.cols, 1);
  if (nearly_normal && excess_dependence(cells, gaps, slopes) < critical) return false;
  auto scores = Matrix<double>::copy_of(cells);
  const std::vector<Margin> margins = to_normal_scores(scores.view());
  for (Index j = 0; j < cells.cols; ++j) slopes[j] = margins[j].slope();
  return excess_dependence(scores.view(), gaps, slopes) >= critical;
}

Vector weighted_centers(const PreparedData& data) {
  // Each row starts with two cells of average size, so that no weight is very large.
  Vector counts(data.source->rows(), 2), squares = counts;
  for_each_cell(*data.source, [&](Index i, Index j, double x) {
    const double z = standardized(data.standardization, j, x);
    if (!std::isnan(x)) counts[i] += 1, squares[i] += z * z;
  });
  Vector centers(data.source->cols()), weights = centers;
  for_each_cell(*data.source, [&](Index i, Index j, double x) {
    if (std::isnan(x)) return;
    const double weight = counts[i] / squares[i];
    centers[j] += (x - centers[j]) * (weight / (weights[j] += weight));
  });
  return centers;
}

Vector medians(View<const double> cells) {
  Vector centers, observed;
  for (Index j = 0; j < cells.cols; ++j) {
    observed.clear();
    for (Index i = 0; i < cells.rows; ++i)
      if (!std::isnan(cells(i, j))) observed.push_back(cells(i, j));
    std::ranges::nth_element(observed, observed.begin() + observed.size() / 2);
    centers.push_back(observed[observed.size() / 2]);
  }
  return centers;
}

}  // namespace loadstone
