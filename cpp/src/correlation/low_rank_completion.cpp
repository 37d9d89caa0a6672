// The rank grows by one at a time. A start at full rank would spend factors on reproducing the
// zeros that stand in for a block of unseen pairs.
#include "correlation/low_rank_completion.hpp"

#include <cmath>
#include <map>

#include "correlation/thin_pairs.hpp"
#include "linalg/eigenvalues.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "linalg/symmetric_eigen.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

constexpr Index largest_rank = 30;

/// Returns about the largest eigenvalue that sampling error alone gives the weighted residuals. By
/// the semicircle law that is twice the norm of a row, whose entries have the variances w²/count.
double noise_eigenvalue(View<const double> counts, View<const double> weights) {
  double variance = 0;
  for (Index j = 0; j < counts.cols; ++j)
    for (Index i = 0; i < counts.rows; ++i)
      if (i != j && counts(i, j) > 0) variance += weights(i, j) * weights(i, j) / counts(i, j);
  return 2 * std::sqrt(variance / counts.rows);
}

/// Returns Aᵀ·diag(w)·A.
Matrix<double> weighted_gram(View<const double> a, const Vector& w) {
  auto weighted = Matrix<double>::copy_of(a);
  scale_columns(weighted.view().transposed(), w);
  return multiply(a.transposed(), weighted.view());
}

/// Replaces each row of A in turn by its weighted regression on the other rows, as in Harman and
/// Jones's minres. Returns the largest change.
double update_rows(View<const double> r, View<const double> weights, View<double> a) {
  constexpr double ridge = 0.01;  // It keeps at zero a loading that no pair determines.
  const Index p = a.rows, k = a.cols;
  Matrix<double> inverse(k, k), target(p, 1);
  Vector w(p);
  double change = 0;
  for (Index j = 0; j < p; ++j) {
    for (Index i = 0; i < p; ++i) target(i, 0) = (w[i] = i == j ? 0 : weights(i, j)) * r(i, j);
    Matrix<double> gram = weighted_gram(a, w);
    for (Index f = 0; f < k; ++f) gram(f, f) += ridge;
    if (!invert(gram.view(), inverse.view())) continue;
    const Matrix<double> row =
        multiply(inverse.view(), multiply(a.transposed(), target.view()).view());
    const double excess = std::sqrt(std::max(1.0, inner_product(row.view(), row.view())));
    for (Index f = 0; f < k; ++f) {
      change = std::max(change, std::abs(row(f, 0) / excess - a(j, f)));
      a(j, f) = row(f, 0) / excess;
    }
  }
  return change;
}

/// Two variables that are not seen together are linked by the anchors that are seen with both.
/// Where those do not measure a factor, one column of A can serve unrelated factors of the two. So
/// this returns the soft projection G²/(G² + δ²) on the directions of the anchors' G = AᵀA.
Matrix<double> anchored_directions(View<const double> a, const Vector& is_anchor) {
  constexpr double delta = 0.05;  // This is the G of one anchor that loads 0.22.
  if (std::ranges::max(is_anchor) == 0) return identity(a.cols);  // A longer chain links them.
  Eigenpairs pairs = largest_eigenpairs(weighted_gram(a, is_anchor).view(), a.cols);
  for (double& value : pairs.values) value /= std::hypot(value, delta);
  scale_columns(pairs.vectors.view(), pairs.values);
  return multiply(pairs.vectors.view(), pairs.vectors.view().transposed());
}

void keep_anchored_part(View<const double> a, View<const double> counts, double thin_limit,
                        View<double> fitted) {
  const Index p = a.rows;
  // The variables of one form of a design have the same partners, and so share their projections.
  std::map<std::vector<bool>, std::vector<Index>> forms;
  for (Index j = 0; j < p; ++j) {
    std::vector<bool> partners(p);
    for (Index i = 0; i < p; ++i) partners[i] = i == j || counts(i, j) >= thin_limit;
    forms[std::move(partners)].push_back(j);
  }
  Vector is_anchor(p);
  for (auto first = forms.begin(); first != forms.end(); ++first) {
    if (before_each_pass) before_each_pass();
    for (auto second = forms.begin(); second != first; ++second) {
      if (first->first[second->second[0]]) continue;
      for (Index i = 0; i < p; ++i) is_anchor[i] = first->first[i] && second->first[i];
      const Matrix<double> projection = anchored_directions(a, is_anchor);
      for (Index i : first->second) {
        const Matrix<double> row = multiply(a.row_block({i, i + 1}), projection.view());
        for (Index j : second->second)
          fitted(i, j) = fitted(j, i) = inner_product(row.view(), a.row_block({j, j + 1}));
      }
    }
  }
}

}  // namespace

Matrix<double> low_rank_completion(View<const double> r, View<const double> counts, int threads) {
  const Index p = r.rows;
  Matrix<double> all_weights = pair_weights(counts);
  if (all_weights.rows() == 0)
    std::fill_n((all_weights = Matrix<double>(p, p)).view().data, p * p, 1.0);
  const View<const double> weights = all_weights.view();
  const double noise = noise_eigenvalue(counts, weights);
  Matrix<double> loadings(p, std::min(largest_rank, p / 2));
  auto fitted = Matrix<double>::zeros(p, p);
  Matrix<double> residuals(p, p);
  View<double> a;
  while (a.cols < loadings.cols()) {
    for (Index j = 0; j < p; ++j)
      for (Index i = 0; i < p; ++i)
        residuals(i, j) = i == j ? 0 : weights(i, j) * (r(i, j) - fitted(i, j));
    const Eigenpairs next = symmetric_eigen(residuals.view(), 1, 0, threads);
    if (next.values[0] <= noise) break;
    a = loadings.view().col_block({0, a.cols + 1});
    for (Index i = 0; i < p; ++i) a(i, a.cols - 1) = std::sqrt(next.values[0]) * next.vectors(i, 0);
    for (int sweep = 0; sweep < 20; ++sweep) {
      if (before_each_pass) before_each_pass();
      if (update_rows(r, weights, a) < 0.005) break;
    }
    fitted = multiply(a, a.transposed());
    mirror_lower_triangle(fitted.view());
  }
  if (a.cols > 0) keep_anchored_part(a, counts, thin_pair_limit(counts), fitted.view());
  return fitted;
}

}  // namespace loadstone
