#include "resampling/null_matrix.hpp"

#include <cmath>
#include <numeric>

#include "data/memory.hpp"
#include "linalg/multiply.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"
#include "resampling/column_shapes.hpp"
#include "resampling/row_scales.hpp"

namespace loadstone {

NullPlan::NullPlan(const Design& null_design, const NullOptions& options, const PreparedData* data,
                   bool sparse, bool random_signs)
    : design(null_design),
      permute(options.permute),
      flip(random_signs),
      factors(options.model == RetentionModel::factors),
      convention(options.convention),
      gaps(null_design.cells, null_design.cols),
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
  sampler = choose_sampler(sparse);
  if (flip && sampler != Sampler::sparse_columns)
    centers = design.method == CorrelationMethod::spearman ? medians(design.cells)
                                                           : weighted_centers(*data);
  if (!permute || sampler == Sampler::general) return;
  if (data) {
    read_columns(*data);
  } else {
    const DenseSource source({design.cells});
    read_columns(prepare_for_correlations(source, Missing::mean, 1));
  }
}

NullPlan::Sampler NullPlan::choose_sampler(bool sparse) {
  if (design.method != CorrelationMethod::pearson) return Sampler::general;
  if (sparse) return Sampler::sparse_columns;
  const bool tall = design.rows > design.cols, complete = gaps.incomplete_rows == 0;
  if (tall && !permute) {
    if (complete) return Sampler::wishart;
    // Pairs with very few rows need float64, and `correlation`'s rules for them.
    pair_counts = gaps.pair_counts(design.rows);
    const std::span counts(&pair_counts(0, 0), design.cols * design.cols);
    if (std::ranges::min(counts) >= 10) return Sampler::wishart;
  }
  if (!complete && design.missing != Missing::mean) return Sampler::general;
  return (factors ? reduced_without_matrix(design.rows, design.cols) : !tall)
             ? Sampler::wide_columns
             : Sampler::tall_columns;
}

void NullPlan::read_columns(const PreparedData& data) {
  if (sampler == Sampler::sparse_columns) {
    sparse_columns.emplace(data, flip);
    return;
  }
  unit_columns.reshape(design.rows, design.cols);
  std::vector<Index> filled(design.cols);
  const double factor = 1 / std::sqrt(data.divisor);
  for_each_cell(*data.source, [&](Index, Index j, double x) {
    if (std::isnan(x)) return;
    const Standardization& by = data.standardization;
    const double z = flip ? (x - centers[j]) * by.multiplier[j] : standardized(by, j, x);
    unit_columns(filled[j]++, j) = static_cast<float>(factor * z);
  });
}

double NullPlan::cost() const {
  const double n = design.rows, p = design.cols, order = this->order();
  double drawing = n * p * (order / 2 + 200);
  if (sampler == Sampler::wishart) drawing = p * (p + gaps.incomplete_rows) * (p / 2 + 100);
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
void NullMatrix<T>::draw_wishart(Random& random, Index rows) {
  const Index p = plan_.design.cols;
  const View<T> l = columns_.reshape(p, p);
  set_zero(l);
  for (Index j = 0; j < p; ++j) {
    l(j, j) = static_cast<T>(std::sqrt(random.chi_square(rows - 1 - j)));
    random.fill_normal(std::span(&l(j, j) + 1, p - 1 - j));
  }
  for_each_piece({0, p}, 128, [&](Range cols) {  // The zeros above each band add nothing.
    const Range below{cols.begin, p};
    add_outer_square(l.block(below, cols), matrix_.view().block(below, below));
  });
}

/// Draws the incomplete rows one by one, and the complete ones by their sums of products. The sums
/// over a pair's rows are then the totals, less the sums over the rows that the other one lacks.
template <class T>
void NullMatrix<T>::draw_incomplete(Random& random) {
  const Gaps& gaps = plan_.gaps;
  const Index p = plan_.design.cols, complete = plan_.design.rows - gaps.incomplete_rows;
  const bool summed = complete > p;
  if (summed) draw_wishart(random, complete);
  // A column of z is a row of data. If `summed`, the last is the complete rows' sum over √count.
  const View<T> z = columns_.reshape(p, gaps.incomplete_rows + (summed ? 1 : complete));
  for (Index row = 0; row < z.cols; ++row) random.fill_normal(std::span(&z(0, row), p));
  for (Index j = 0; j < p; ++j)
    for (int row : gaps.rows[j]) z(j, gaps.place[row]) = 0;
  const View<T> matrix = matrix_.view(), sums = sums_.reshape(p, 2 * p + 1);
  add_outer_square(z, matrix);

  // Column j of `sums` has Σz where j is observed, column p + j has Σz², and the last the totals.
  T* totals = &sums(0, 2 * p);
  std::fill_n(totals, p, T{});
  for (Index row = 0; row < z.cols; ++row) {
    const T weight = summed && row + 1 == z.cols ? std::sqrt(static_cast<T>(complete)) : 1;
    const T* values = &z(0, row);
    for (Index i = 0; i < p; ++i) totals[i] += weight * values[i];
  }
  for (Index j = 0; j < p; ++j) {
    T *sum = &sums(0, j), *squares = &sums(0, p + j);
    for (Index i = 0; i < p; ++i) sum[i] = totals[i], squares[i] = matrix(i, i);
    for (int row : gaps.rows[j]) {
      const T* values = &z(0, gaps.place[row]);
      for (Index i = 0; i < p; ++i) sum[i] -= values[i], squares[i] -= values[i] * values[i];
    }
  }
  const Matrix<double>& counts = plan_.pair_counts;
  for (Index j = 0; j < p; ++j) {
    for (Index i = j; i < p; ++i) {
      const T count = counts(i, j), sum_i = sums(i, j), sum_j = sums(j, i);
      T& product = matrix(i, j);
      if (plan_.design.missing == Missing::mean) {
        const T mean_i = totals[i] / counts(i, i), mean_j = totals[j] / counts(j, j);
        product += count * mean_i * mean_j - mean_i * sum_j - mean_j * sum_i;
      } else {
        product = (count * product - sum_i * sum_j) /
                  std::sqrt(count * sums(i, p + j) - sum_i * sum_i) /
                  std::sqrt(count * sums(j, p + i) - sum_j * sum_j);
      }
    }
  }
}

/// Draws centred columns, with 0 for a missing value. For the n × n matrix, column j is also scaled
/// to the length column_sd[j].
template <class T>
void NullMatrix<T>::draw_columns(Random& random, Range cols) {
  const Index n = plan_.design.rows;
  const View<T> columns = columns_.reshape(n, cols.size());
  const bool wide = plan_.sampler == NullPlan::Sampler::wide_columns;
  for (Index j = 0; j < columns.cols; ++j) {
    const std::vector<int>& gaps = plan_.gaps.rows[cols.begin + j];
    const std::span column(&columns(0, j), n - gaps.size());
    if (plan_.flip)
      flip_signs<float>({&plan_.unit_columns(0, cols.begin + j), column.size()}, column.data(),
                        random);
    else if (plan_.permute)
      random.shuffle<float>({&plan_.unit_columns(0, cols.begin + j), column.size()}, column.data());
    else
      random.fill_normal(column);
    if (!plan_.permute || plan_.flip || wide) {
      const T mean = std::reduce(column.begin(), column.end()) / column.size();
      for (T& x : column) x -= mean;
      const T length =
          std::sqrt(std::transform_reduce(column.begin(), column.end(), column.begin(), T{}));
      const T factor = wide && length > 0 ? plan_.column_sd[cols.begin + j] / length : 1;
      for (T& x : column) x *= factor;
    }
    // The observed values move down, to make room for the missing ones.
    for (Index i = n - 1, left = std::ssize(gaps); left > 0; --i) {
      const bool is_gap = gaps[left - 1] == i;
      columns(i, j) = is_gap ? 0 : columns(i - left, j);
      left -= is_gap;
    }
  }
}

template <class T>
void NullMatrix<T>::draw_correlations(Random& random) {
  constexpr int max_attempts = 100;
  for (int attempt = 1;; ++attempt) {
    if (plan_.flip)
      sample_->draw_signs(random, plan_.centers);
    else if (plan_.permute)
      sample_->draw_permutation(random);
    else
      sample_->draw_normal(random);
    try {
      return copy(sample_->correlations().view(), matrix_.view());
    } catch (const MemoryRefusal&) {
      throw;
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
      plan_.gaps.incomplete_rows > 0 ? draw_incomplete(random)
                                     : draw_wishart(random, plan_.design.rows);
      break;
    case NullPlan::Sampler::sparse_columns:
      sparse_.draw(*plan_.sparse_columns, random, matrix);
      break;
    case NullPlan::Sampler::general:
      draw_correlations(random);
  }
  // Every draw gets exactly the data's variances, which makes the test exact given them.
  scale_factors_.resize(p);
  for (Index j = 0; j < p; ++j) {
    // Random signs can make a column with two values constant. It then correlates with nothing.
    if (matrix(j, j) == 0) matrix(j, j) = 1;
    scale_factors_[j] = plan_.column_sd[j] / std::sqrt(matrix(j, j));
  }
  for (Index j = 0; j < p; ++j) {
    T* column = &matrix(0, j);
    for (Index i = j; i < p; ++i) column[i] *= scale_factors_[i] * scale_factors_[j];
  }
  return matrix;
}

template class NullMatrix<float>;
template class NullMatrix<double>;

}  // namespace loadstone
