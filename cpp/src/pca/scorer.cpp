#include "loadstone/scorer.hpp"

#include <cmath>

#include "data/checks.hpp"
#include "data/column_summary.hpp"
#include "data/message.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/projection.hpp"
#include "pca/completion.hpp"

namespace loadstone {
namespace {

void require_width(Index cols, Index fitted) {
  if (cols != fitted)
    throw InputError(
        message("the model was fitted to ", fitted, " columns, and the new data has ", cols));
}

template <class T>
void require_shapes(const Source& data, View<T> scores, Index p, Index k) {
  require_width(data.cols(), p);
  check_shape(scores);
  if (data.rows() > 0 && (scores.rows != data.rows() || scores.cols != k))
    throw InputError("the scores need a row for each row of data and a column for each component");
}

/// A missing or infinite value reaches every score of its row, so the first column shows them all.
bool has_nonfinite(View<double> scores) {
  bool nonfinite = false;
  for (Index i = 0; i < scores.rows; ++i) nonfinite |= !std::isfinite(scores(i, 0));
  return nonfinite;
}

/// Scores a row in precision T.
template <class Cell, class T>
bool score_one(const Standardization& z, const Matrix<T>& padded, Index k, const Cell* row,
               T* scores) {
  constexpr Index step = 512;
  constexpr bool in_float = std::is_same_v<T, float>;
  alignas(cache_line_bytes) T standardized[step];
  const View<const T> weights = padded.view().col_block({0, k});
  const View<T> sums{scores, 1, k, k, 1};
  std::fill_n(scores, k, T{});
  for_each_piece({0, weights.rows}, step, [&](Range cols) {
    const Index j = cols.begin;
    const View<const Cell> cells{row + j, 1, cols.size(), step, 1};
    const View<T> piece{standardized, 1, cols.size(), step, 1};
    const kernels::Affine map{&z.center[j], &z.multiplier[j], &z.offset[j], nullptr, 1};
    if constexpr (in_float)
      kernels::cells(cells).to_float(cells, Order::row_major, map, piece);
    else
      kernels::cells(cells).to_double(cells, Order::row_major, map, piece);
    multiply_add(piece, weights.row_block(cols), sums);
  });
  // Any one score may overflow float32.
  if constexpr (in_float)
    return kernels::active().copy_finite(sums.transposed(), sums.transposed());
  else
    return std::isfinite(scores[0]);
}

}  // namespace

bool Scorer::score_row(const double* row, double* scores) const noexcept {
  return score_one(standardization_, weights_, components_, row, scores);
}

bool Scorer::score_row(const float* row, double* scores) const noexcept {
  return score_one(standardization_, weights_, components_, row, scores);
}

bool Scorer::score_row(const double* row, float* scores) const noexcept {
  return score_one(standardization_, float_weights_, components_, row, scores);
}

bool Scorer::score_row(const float* row, float* scores) const noexcept {
  return score_one(standardization_, float_weights_, components_, row, scores);
}

Scorer::Scorer(Standardization standardization, View<const double> weights, RowModel model)
    : standardization_(std::move(standardization)),
      components_(weights.cols),
      model_(std::move(model)) {
  check_shape(weights);
  const Standardization& z = standardization_;
  for (const Vector* values : {&z.center, &z.multiplier, &z.offset, &z.fill})
    if (std::ssize(*values) != weights.rows || weights.rows == 0 || weights.cols == 0)
      throw InputError("the standardisation and the weights do not match");
  if (!model_.noise.empty() &&
      (std::ssize(model_.noise) != weights.rows || model_.loadings.rows() != weights.rows ||
       model_.loadings.cols() == 0))
    throw InputError("the model of a row and the weights do not match");
  weights_ = arranged_axes<double>(weights, true);
  float_weights_ = arranged_axes<float>(weights, true);
}

void Scorer::fold_standardization() {
  const Standardization& z = standardization_;
  auto scaled = Matrix<double>::copy_of(weights_.view().col_block({0, components_}));
  scale_columns(scaled.view().transposed(), z.multiplier);
  folded_weights_ = arranged_axes<float>(scaled.view(), true);
  intercepts_.assign(folded_weights_.cols(), 0);
  for (Index j = 0; j < components_; ++j) {
    double sum = 0;
    for (Index i = 0; i < columns(); ++i)
      sum += z.offset[i] * weights_(i, j) - z.center[i] * scaled(i, j);
    intercepts_[j] = static_cast<float>(sum);
  }
}

template <class Pass>
auto Scorer::on_cloud(const Source& data, Missing missing, int threads, Pass pass) const {
  const SerialBlas serial;
  if (missing != Missing::iterative)
    return pass(Cloud(data, standardization_, missing == Missing::mean, 1, Points::rows));
  if (model_.noise.empty()) throw InputError("there is no model to fill missing cells from");
  const ImputedSource filled = impute_rows(data, standardization_, model_, NAN, threads);
  return pass(Cloud(filled, standardization_, false, 1, Points::rows));
}

void Scorer::score(const Source& data, Missing missing, View<double> scores, int threads,
                   double* squared_distances) const {
  require_shapes(data, scores, weights_.rows(), components_);
  if (data.rows() == 0) return;

  const auto score_under = [&](Missing rule) {
    on_cloud(data, rule, threads, [&](const Cloud& cloud) {
      project(cloud, weights_.view(), scores, squared_distances, threads);
    });
  };
  score_under(missing == Missing::iterative ? Missing::listwise : missing);

  if (!has_nonfinite(scores)) return;
  const std::vector<ColumnSummary> columns = summarize_columns(data, threads);
  check_cell_values(columns, data.rows(), missing);
  if (std::ranges::all_of(columns,
                          [&](const auto& column) { return column.observed == data.rows(); }))
    throw InputError("the new data is too large for floating point");
  if (missing == Missing::iterative) score_under(missing);
}

bool Scorer::score_in_float(const Source& data, View<float> scores, int threads,
                            Missing missing) const {
  require_shapes(data, scores, weights_.rows(), components_);
  if (data.rows() == 0) return true;
  if (data.storage_passes()) return false;
  const Missing rule = missing == Missing::mean ? missing : Missing::error;
  return on_cloud(data, rule, threads, [&](const Cloud& cloud) {
    if (!intercepts_.empty() && data.single_precision() && cloud.points_are_contiguous() &&
        !cloud.fills_missing())
      return project_in_float(cloud, folded_weights_.view(), scores, threads, intercepts_.data());
    const Index width = cloud.points_are_contiguous() ? float_weights_.cols() : components_;
    return project_in_float(cloud, float_weights_.view().col_block({0, width}), scores, threads);
  });
}

Matrix<double> Scorer::group_sums(const Source& data, Missing missing,
                                  std::span<const Index> groups, std::span<const double> weights,
                                  Index count, int threads) const {
  require_width(data.cols(), weights_.rows());
  if (std::ssize(groups) != data.rows() || groups.size() != weights.size() || count < 1 ||
      std::any_of(groups.begin(), groups.end(), [&](Index g) { return g < 0 || g >= count; }))
    throw InputError("each row needs a group and a weight");
  return on_cloud(data, missing, threads, [&](const Cloud& cloud) {
    return loadstone::group_sums(cloud, groups, weights, count, threads);
  });
}

}  // namespace loadstone
