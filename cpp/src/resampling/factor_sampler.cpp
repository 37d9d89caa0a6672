#include "resampling/factor_sampler.hpp"

#include <cmath>
#include <numeric>

#include "linalg/multiply.hpp"
#include "loadstone/factor.hpp"

namespace loadstone {
namespace {

/// Returns Σ term(x). Separate running sums let the compiler use vector instructions.
double sum_of(std::span<const float> values, auto term) {
  constexpr std::size_t lanes = 16, block = 4096;
  double total = 0;
  std::size_t i = 0;
  while (i + lanes <= values.size()) {
    std::array<float, lanes> sums{};
    for (const std::size_t end = std::min(i + block, values.size()); i + lanes <= end; i += lanes)
      for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += term(values[i + lane]);
    total += std::reduce(sums.begin(), sums.end());
  }
  for (; i < values.size(); ++i) total += term(values[i]);
  return total;
}

}  // namespace

Population::Population(Matrix<double> a, const std::vector<Margin>& margins)
    : correlations(a.rows(), a.rows()) {
  const Index p = a.rows(), k = a.cols();
  const auto common = [&](Index i, Index j) {
    double sum = 0;
    for (Index factor = 0; factor < k; ++factor) sum += a(i, factor) * a(j, factor);
    return sum;
  };
  for (Index j = 0; j < p; ++j) {
    // A Heywood case is shrunk until it has the least uniqueness.
    const double excess = std::sqrt(std::max(common(j, j) / (1 - least_uniqueness), 1.0));
    for (Index factor = 0; factor < k; ++factor) a(j, factor) /= excess;
    unique_sd.push_back(std::sqrt(1 - common(j, j)));
    for (Index i = 0; i < j; ++i)
      correlations(j, i) = score_correlation(margins[i], margins[j], common(i, j));
    correlations(j, j) = 1;
  }
  mirror_lower_triangle(correlations.view());
  if (k > 0) loadings = Matrix<float>::copy_of(a.view());
}

FactorSampler::FactorSampler(const Population& population, const std::vector<Margin>& margins,
                             const Gaps& gaps, Index rows)
    : population_(population), margins_(margins), gaps_(gaps) {
  if (population.loadings.cols() > 0) factors_.reshape(rows, population.loadings.cols());
  scores_.reshape(rows, std::ssize(margins));
}

View<const float> FactorSampler::draw(Random& random) {
  const Index n = scores_.rows();
  for (Index j = 0; j < scores_.cols(); ++j) random.fill_normal(std::span(&scores_(0, j), n));
  if (factors_.cols() > 0) {
    for (Index j = 0; j < factors_.cols(); ++j) random.fill_normal(std::span(&factors_(0, j), n));
    scale_columns(scores_.view(), population_.unique_sd);
    multiply_add(factors_.view(), population_.loadings.view().transposed(), scores_.view());
  }
  for (Index j = 0; j < scores_.cols(); ++j) {
    const std::span column(&scores_(0, j), n);
    margins_[j].apply(column);
    for (std::size_t i = 0; i < population_.row_scales.size(); ++i)
      column[i] *= population_.row_scales[i];
  }
  to_unit_columns(scores_.view(), gaps_);
  return scores_.view();
}

void to_unit_columns(View<float> columns, const Gaps& gaps) {
  for (Index j = 0; j < columns.cols; ++j) {
    const std::span column(&columns(0, j), columns.rows);
    const Index observed = std::max<Index>(columns.rows - std::ssize(gaps.rows[j]), 1);
    for (int row : gaps.rows[j]) column[row] = 0;
    const auto mean = static_cast<float>(sum_of(column, [](float x) { return x; }) / observed);
    for (int row : gaps.rows[j]) column[row] = mean;
    const double squares = sum_of(column, [=](float x) { return (x - mean) * (x - mean); });
    // A rare item can come out constant, and then correlates with nothing.
    const auto factor = static_cast<float>(squares > 1e-4 ? 1 / std::sqrt(squares) : 0);
    for (float& x : column) x = (x - mean) * factor;
  }
}

}  // namespace loadstone
