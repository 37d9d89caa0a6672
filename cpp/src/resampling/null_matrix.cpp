#include "resampling/null_matrix.hpp"

#include <cmath>
#include <numeric>

#include "linalg/multiply.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

NullPlan::NullPlan(const Design& given, const NullOptions& options)
    : design(given),
      permute(options.permute),
      factors(options.model == RetentionModel::factors),
      column_sd(given.cols, 1) {
  if (!options.spread.empty()) {
    if (std::ssize(options.spread) != design.cols) throw InputError("each column needs a spread");
    for (double value : options.spread)
      if (!(value >= 0 && std::isfinite(value)))
        throw InputError("a spread must be finite, and not negative");
    unit = unit_of(options.spread);
    for (Index j = 0; j < design.cols; ++j) column_sd[j] = options.spread[j] / unit;
  }
  const View<const double> cells = design.cells;
  bool plain = design.method == CorrelationMethod::pearson;
  for (Index j = 0; j < cells.cols && plain; ++j)
    plain = std::none_of(&cells(0, j), &cells(0, j) + cells.rows,
                         [](double x) { return std::isnan(x); });
  const bool tall = design.rows > design.cols;
  if (!plain)
    way = Way::general;
  else if (tall && !permute)
    way = Way::wishart;
  else
    way = (factors ? reduced_without_matrix(design.rows, design.cols) : !tall) ? Way::wide_columns
                                                                               : Way::tall_columns;

  if (!permute || !plain) return;
  const DenseSource source({cells});
  const PreparedData data = prepare_for_correlations(source, Missing::error, 1);
  const Cloud cloud(source, data.standardization, false, 1 / std::sqrt(data.divisor),
                    Points::columns);
  copy(Cloud::Reader<float>(cloud).read({0, design.rows}, {0, design.cols}),
       unit_columns.reshape(design.rows, design.cols));
}

double NullPlan::cost() const {
  const double n = design.rows, p = design.cols, order = this->order();
  const double drawing = way == Way::wishart ? p * p * (p / 2 + 100) : n * p * (order / 2 + 200);
  return drawing + (3 * order + 1500) * order * order;
}

template <class T>
NullMatrix<T>::NullMatrix(const NullPlan& plan) : plan_(plan) {
  matrix_.reshape(plan.order(), plan.order());
  if (plan.way == NullPlan::Way::general) table_.emplace(plan.design);
}

/// Bartlett's decomposition: the sums of products of n centred normal rows are distributed as L·Lᵀ,
/// with χ variables on n − 1, n − 2, … degrees of freedom on L's diagonal and normal ones below.
template <class T>
void NullMatrix<T>::draw_triangle(Random& random) {
  const Index p = plan_.design.cols;
  const View<T> l = columns_.reshape(p, p);
  set_zero(l);
  for (Index j = 0; j < p; ++j) {
    l(j, j) = static_cast<T>(std::sqrt(random.chi_square(plan_.design.rows - 1 - j)));
    random.fill_normal(std::span(&l(j, j) + 1, p - 1 - j));
  }
  for_each_piece({0, p}, 128, [&](Range cols) {  // the zeros above each band add nothing
    const Range below{cols.begin, p};
    add_outer_square(l.block(below, cols), matrix_.view().block(below, below));
  });
}

/// Centred columns. For the n × n matrix each also gets the length `spread`.
template <class T>
void NullMatrix<T>::draw_columns(Random& random, Range which) {
  const Index n = plan_.design.rows;
  const View<T> columns = columns_.reshape(n, which.size());
  const bool wide = plan_.way == NullPlan::Way::wide_columns;
  for (Index j = 0; j < columns.cols; ++j) {
    const std::span column(&columns(0, j), n);
    if (plan_.permute)
      random.shuffle<float>({&plan_.unit_columns(0, which.begin + j), column.size()},
                            column.data());
    else
      random.fill_normal(column);
    if (plan_.permute && !wide) continue;
    const T mean = std::reduce(column.begin(), column.end()) / n;
    for (T& x : column) x -= mean;
    const T length =
        std::sqrt(std::transform_reduce(column.begin(), column.end(), column.begin(), T{}));
    const T factor = wide && length > 0 ? plan_.column_sd[which.begin + j] / length : 1;
    for (T& x : column) x *= factor;
  }
}

template <class T>
void NullMatrix<T>::draw_in_general(Random& random) {
  constexpr int most_attempts = 100;
  for (int attempt = 1;; ++attempt) {
    plan_.permute ? table_->draw_permutation(random) : table_->draw_normal(random);
    try {
      return copy(table_->correlations().view(), matrix_.view());
    } catch (const InputError& error) {  // the real data could be analysed, so draws must be too
      if (attempt == most_attempts)
        throw InputError(std::string("in data drawn at random, ") + error.what(), error.columns());
    }
  }
}

template <class T>
View<T> NullMatrix<T>::draw(Random& random) {
  const Index p = plan_.design.cols;
  const View<T> matrix = matrix_.view();
  set_zero(matrix);
  switch (plan_.way) {
    case NullPlan::Way::wide_columns:
      for_each_piece({0, p}, plan_.factors ? p : 128, [&](Range which) {
        draw_columns(random, which);
        add_outer_square(columns_.view(), matrix);
      });
      return matrix;
    case NullPlan::Way::tall_columns:
      draw_columns(random, {0, p});
      add_outer_square(columns_.view().transposed(), matrix);
      break;
    case NullPlan::Way::wishart:
      draw_triangle(random);
      break;
    case NullPlan::Way::general:
      draw_in_general(random);
  }
  // Every draw gets exactly the data's variances, which makes the test exact given them.
  factors_.resize(p);
  for (Index j = 0; j < p; ++j) factors_[j] = plan_.column_sd[j] / std::sqrt(matrix(j, j));
  for (Index j = 0; j < p; ++j) {
    T* column = &matrix(0, j);
    for (Index i = j; i < p; ++i) column[i] *= factors_[i] * factors_[j];
  }
  return matrix;
}

template class NullMatrix<float>;
template class NullMatrix<double>;

}  // namespace loadstone
