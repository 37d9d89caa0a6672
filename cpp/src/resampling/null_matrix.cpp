#include "resampling/null_matrix.hpp"

#include <cmath>
#include <numeric>

#include "linalg/multiply.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

NullPlan::NullPlan(const Design& null_design, const NullOptions& options)
    : design(null_design),
      permute(options.permute),
      factors(options.model == RetentionModel::factors),
      column_sd(null_design.cols, 1) {
  if (!options.spread.empty()) {
    if (std::ssize(options.spread) != design.cols)
      throw InputError("each column needs a standard deviation");
    for (double value : options.spread)
      if (!(value >= 0 && std::isfinite(value)))
        throw InputError("a standard deviation must be finite, and not negative");
    unit = unit_of(options.spread);
    for (Index j = 0; j < design.cols; ++j) column_sd[j] = options.spread[j] / unit;
  }
  const View<const double> cells = design.cells;
  bool complete_pearson = design.method == CorrelationMethod::pearson;
  for (Index j = 0; j < cells.cols && complete_pearson; ++j)
    complete_pearson = std::none_of(&cells(0, j), &cells(0, j) + cells.rows,
                                    [](double x) { return std::isnan(x); });
  const bool tall = design.rows > design.cols;
  if (!complete_pearson)
    sampler = Sampler::general;
  else if (tall && !permute)
    sampler = Sampler::wishart;
  else
    sampler = (factors ? reduced_without_matrix(design.rows, design.cols) : !tall)
                  ? Sampler::wide_columns
                  : Sampler::tall_columns;

  if (!permute || !complete_pearson) return;
  const DenseSource source({cells});
  const PreparedData data = prepare_for_correlations(source, Missing::error, 1);
  const Cloud cloud(source, data.standardization, false, 1 / std::sqrt(data.divisor),
                    Points::columns);
  copy(Cloud::Reader<float>(cloud).read({0, design.rows}, {0, design.cols}),
       unit_columns.reshape(design.rows, design.cols));
}

double NullPlan::cost() const {
  const double n = design.rows, p = design.cols, order = this->order();
  const double drawing =
      sampler == Sampler::wishart ? p * p * (p / 2 + 100) : n * p * (order / 2 + 200);
  return drawing + (3 * order + 1500) * order * order;
}

template <class T>
NullMatrix<T>::NullMatrix(const NullPlan& plan) : plan_(plan) {
  matrix_.reshape(plan.order(), plan.order());
  if (plan.sampler == NullPlan::Sampler::general) sample_.emplace(plan.design);
}

/// Bartlett's decomposition: the sums of products of n centred normal rows are distributed as L·Lᵀ,
/// with χ variables on n − 1, n − 2, … degrees of freedom on L's diagonal and normal ones below.
template <class T>
void NullMatrix<T>::draw_wishart(Random& random) {
  const Index p = plan_.design.cols;
  const View<T> l = columns_.reshape(p, p);
  set_zero(l);
  for (Index j = 0; j < p; ++j) {
    l(j, j) = static_cast<T>(std::sqrt(random.chi_square(plan_.design.rows - 1 - j)));
    random.fill_normal(std::span(&l(j, j) + 1, p - 1 - j));
  }
  for_each_piece({0, p}, 128, [&](Range cols) {  // The zeros above each band add nothing.
    const Range below{cols.begin, p};
    add_outer_square(l.block(below, cols), matrix_.view().block(below, below));
  });
}

/// Draws centred columns. For the n × n matrix, column j is also scaled to the length column_sd[j].
template <class T>
void NullMatrix<T>::draw_columns(Random& random, Range cols) {
  const Index n = plan_.design.rows;
  const View<T> columns = columns_.reshape(n, cols.size());
  const bool wide = plan_.sampler == NullPlan::Sampler::wide_columns;
  for (Index j = 0; j < columns.cols; ++j) {
    const std::span column(&columns(0, j), n);
    if (plan_.permute)
      random.shuffle<float>({&plan_.unit_columns(0, cols.begin + j), column.size()}, column.data());
    else
      random.fill_normal(column);
    if (plan_.permute && !wide) continue;
    const T mean = std::reduce(column.begin(), column.end()) / n;
    for (T& x : column) x -= mean;
    const T length =
        std::sqrt(std::transform_reduce(column.begin(), column.end(), column.begin(), T{}));
    const T factor = wide && length > 0 ? plan_.column_sd[cols.begin + j] / length : 1;
    for (T& x : column) x *= factor;
  }
}

template <class T>
void NullMatrix<T>::draw_correlations(Random& random) {
  constexpr int max_attempts = 100;
  for (int attempt = 1;; ++attempt) {
    plan_.permute ? sample_->draw_permutation(random) : sample_->draw_normal(random);
    try {
      return copy(sample_->correlations().view(), matrix_.view());
    } catch (const InputError& error) {  // The real data could be analysed, so this draws again.
      if (attempt == max_attempts)
        throw InputError(std::string("in data drawn at random, ") + error.what(), error.columns());
    }
  }
}

template <class T>
View<T> NullMatrix<T>::draw(Random& random) {
  const Index p = plan_.design.cols;
  const View<T> matrix = matrix_.view();
  set_zero(matrix);
  switch (plan_.sampler) {
    case NullPlan::Sampler::wide_columns:
      for_each_piece({0, p}, plan_.factors ? p : 128, [&](Range cols) {
        draw_columns(random, cols);
        add_outer_square(columns_.view(), matrix);
      });
      return matrix;
    case NullPlan::Sampler::tall_columns:
      draw_columns(random, {0, p});
      add_outer_square(columns_.view().transposed(), matrix);
      break;
    case NullPlan::Sampler::wishart:
      draw_wishart(random);
      break;
    case NullPlan::Sampler::general:
      draw_correlations(random);
  }
  // Every draw gets exactly the data's variances, which makes the test exact given them.
  scale_factors_.resize(p);
  for (Index j = 0; j < p; ++j) scale_factors_[j] = plan_.column_sd[j] / std::sqrt(matrix(j, j));
  for (Index j = 0; j < p; ++j) {
    T* column = &matrix(0, j);
    for (Index i = j; i < p; ++i) column[i] *= scale_factors_[i] * scale_factors_[j];
  }
  return matrix;
}

template class NullMatrix<float>;
template class NullMatrix<double>;

}  // namespace loadstone
