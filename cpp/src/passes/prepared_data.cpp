#include "passes/prepared_data.hpp"

#include <cmath>

#include "data/checks.hpp"
#include "data/chosen_rows.hpp"
#include "data/column_summary.hpp"
#include "data/message.hpp"
#include "data/rounding.hpp"
#include "data/storage_passes.hpp"
#include "passes/projection.hpp"

namespace loadstone {
namespace {

void require_rows(Index rows, double ddof) {
  if (rows == 0) throw InputError("the data has no rows");
  if (rows == 1) throw InputError("the data has only one row, and at least two are needed");
  if (!(ddof >= 0 && ddof < rows))
    throw InputError::about_option("ddof",
                                   message("must be at least 0 and less than the ", rows, " rows"));
}

void check_row_weights(const Vector& weights, Index n) {
  if (weights.empty()) return;
  if (std::ssize(weights) != n) throw InputError("row_weights needs one value for each row");
  for (double weight : weights)
    if (!(weight >= 0 && std::isfinite(weight)))
      throw InputError("row_weights must be finite, and not negative");
}

/// Restricts `data` to the rows that have a positive weight and are not marked NaN in `incomplete`.
/// Either list may be empty.
void choose_rows(PreparedData& data, const Source& source, const Vector& weights,
                 const Matrix<double>& incomplete) {
  data.source = &source;
  if (weights.empty() && incomplete.rows() == 0) return;
  std::vector<Index> kept = indices_where(source.rows(), [&](Index i) {
    return (weights.empty() || weights[i] > 0) &&
           (incomplete.rows() == 0 || !std::isnan(incomplete(i, 0)));
  });
  data.weights.clear();
  data.root_weights.clear();
  const auto differs = [&](Index i) { return weights[i] != weights[kept[0]]; };
  if (!weights.empty() && std::any_of(kept.begin(), kept.end(), differs)) {
    double largest = 0, sum = 0;  // The sum is in units of the largest, so it cannot overflow.
    for (Index i : kept) largest = std::max(largest, weights[i]);
    for (Index i : kept) sum += data.weights.emplace_back(weights[i] / largest);
    for (double& weight : data.weights)
      data.root_weights.push_back(std::sqrt(weight *= std::ssize(kept) / sum));
  }
  if (std::ssize(kept) == source.rows()) return;
  data.chosen_rows = source.storage_passes() ? source.storage_passes()->choose_rows(kept)
                                             : std::make_unique<ChosenRows>(source, kept);
  data.kept_rows = std::move(kept);
  data.source = data.chosen_rows.get();
}

void standardize(PreparedData& data, std::vector<ColumnSummary> columns,
                 const Preparation& preparation) {
  const Vector rounding = remove_rounding(*data.source, columns);
  const Index p = data.source->cols();
  const double sqrt_n = std::sqrt(static_cast<double>(data.source->rows()));
  const double sqrt_divisor = std::sqrt(data.divisor);
  const bool estimates_center = preparation.center.is_estimated();
  Standardization& z = data.standardization;
  for (Vector* v : {&z.center, &z.multiplier, &z.offset, &z.fill, &data.scale, &data.column_sd})
    v->resize(p);

  for (Index j = 0; j < p; ++j) {
    const ColumnSummary& column = columns[j];
    z.center[j] = estimates_center             ? column.mean
                  : preparation.center.enabled ? preparation.center.values[j]
                                               : 0;
    // If a supplied centre matches a constant column to within rounding, it becomes that constant.
    const double tolerance = std::max(1e-10 * std::abs(column.mean), rounding[j]);
    if (column.norm == 0 && std::abs(z.center[j] - column.mean) <= tolerance)
      z.center[j] = column.mean;
    // Σ(x − c)² = Σ(x − mean)² + n·(mean − c)². A mean-imputed value adds only to the last term.
    const double off_center =
        estimates_center ? 0 : (column.mean - z.center[j]) + column.mean_remainder;
    const double norm =
        estimates_center ? column.norm : std::hypot(column.norm, off_center * sqrt_n);
    const bool pairwise = preparation.missing == Missing::pairwise && data.has_missing;
    const double sd =
        norm /
        (pairwise ? std::sqrt(std::max(column.observed - preparation.ddof, 1.0)) : sqrt_divisor);
    if (norm == 0) data.constant_columns.push_back(j);

    data.scale[j] = scale_of(preparation.scale, j, sd);
    data.column_sd[j] = sd / data.scale[j] * sqrt_column_weight(preparation, j);
    z.multiplier[j] = sqrt_column_weight(preparation, j) / data.scale[j];
    z.offset[j] = estimates_center ? -column.mean_remainder * z.multiplier[j] : 0;
    z.fill[j] = off_center * z.multiplier[j];
  }
  for (Index j : data.constant_columns) {
    if (rounding[j] == 0) continue;
    if (!data.without_rounding) data.without_rounding = z;
    data.without_rounding->multiplier[j] = 0;
  }
}

}  // namespace

Matrix<double> mark_incomplete_rows(const Source& source, int threads) {
  // A row's product with a vector of zeros is 0 unless the row holds a NaN.
  const Vector zeros(source.cols());
  const Standardization to_zero{zeros, zeros, zeros, zeros};
  return coordinates(Cloud(source, to_zero, false, 1, Points::rows),
                     {zeros.data(), source.cols(), 1, 1, source.cols()}, threads);
}

void check_adjustments(const Preparation& preparation, Index p) {
  const Vector &center = preparation.center.values, &scale = preparation.scale.values,
               &weight = preparation.column_weights;
  for (const auto& [name, values] :
       {std::pair{"center", &center}, {"scale", &scale}, {"column_weights", &weight}}) {
    if (!values->empty() && std::ssize(*values) != p)
      throw InputError(message(name, " needs one value for each of the ", p, " columns, and has ",
                               std::ssize(*values)));
  }
  refuse_columns(std::ssize(weight), "column_weights must be positive and finite, and are not",
                 [&](Index j) { return !(std::isnormal(weight[j]) && weight[j] > 0); });
  refuse_columns(std::ssize(center), "center must be finite, and is not",
                 [&](Index j) { return !std::isfinite(center[j]); });
  refuse_columns(std::ssize(scale), "scale must be positive and finite, and is not",
                 [&](Index j) { return !(std::isnormal(scale[j]) && scale[j] > 0); });
}

double scale_of(const Adjustment& scale, Index j, double sd) {
  if (!scale.enabled) return 1;
  if (!scale.values.empty()) return scale.values[j];
  return sd == 0 ? 1 : sd;
}

double sqrt_column_weight(const Preparation& preparation, Index j) {
  return preparation.column_weights.empty() ? 1 : std::sqrt(preparation.column_weights[j]);
}

double unit_of(const Vector& column_sd) {
  const double largest = *std::max_element(column_sd.begin(), column_sd.end());
  const double unit = largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  if (unit > 1e145 || unit < 1e-145)
    throw InputError(std::string("the variances are too ") + (unit > 1 ? "large" : "small") +
                     " for floating point; standardise the columns or change their units");
  return unit;
}

PreparedData prepare(const Source& source, const Preparation& preparation, int threads) {
  const Index p = source.cols();
  if (p == 0) throw InputError("the data has no columns");
  check_adjustments(preparation, p);
  check_row_weights(preparation.row_weights, source.rows());
  PreparedData data;
  choose_rows(data, source, preparation.row_weights, {});
  const Index n = data.source->rows();
  require_rows(n, preparation.ddof);

  std::vector<ColumnSummary> columns = summarize_columns(*data.source, threads, data.weights);
  check_cell_values(columns, n, preparation.missing);
  refuse_columns(p, "every cell is missing", [&](Index j) { return columns[j].observed == 0; });
  std::vector<Index> incomplete_cols =
      indices_where(p, [&](Index j) { return columns[j].observed < n; });
  data.has_missing = !incomplete_cols.empty();
  if (data.has_missing && preparation.missing == Missing::listwise) {
    choose_rows(data, source, preparation.row_weights, mark_incomplete_rows(source, threads));
    if (data.source->rows() < 2)
      throw InputError("fewer than two rows are complete, because of missing cells",
                       std::move(incomplete_cols));
    require_rows(data.source->rows(), preparation.ddof);
    columns = summarize_columns(*data.source, threads, data.weights);
    data.has_missing = false;
  }
  data.divisor = data.source->rows() - preparation.ddof;
  standardize(data, std::move(columns), preparation);
  refuse_columns(p, "the values are too near the limits of floating point", [&](Index j) {
    return !std::isfinite(data.column_sd[j]) || !std::isfinite(data.standardization.multiplier[j]);
  });
  data.unit = unit_of(data.column_sd);
  return data;
}

PreparedData prepare_for_correlations(const Source& source, Missing missing, int threads) {
  if (missing == Missing::iterative)
    throw InputError("only a PCA can impute missing cells iteratively");
  PreparedData data = prepare(source, {.center = {}, .scale = {}, .missing = missing}, threads);
  refuse_constant_columns(data.constant_columns);
  return data;
}

}  // namespace loadstone
