#include "data/prepared_data.hpp"

#include <cmath>
#include <string>

#include "data/column_summary.hpp"
#include "loadstone/errors.hpp"

namespace loadstone {
namespace {

template <class Test>
void refuse_columns(Index p, const char* message, Test is_bad) {
  if (auto bad = columns_where(p, is_bad); !bad.empty()) throw InputError(message, std::move(bad));
}

void require_rows(Index rows, double ddof) {
  if (rows == 0) throw InputError("the data has no rows");
  if (rows == 1) throw InputError("the data has only one row, and at least two are needed");
  if (!(ddof >= 0 && ddof < rows))
    throw InputError("ddof must be at least 0 and less than the " + std::to_string(rows) + " rows");
}

/// Narrows `data` to its complete rows, and `columns` to their summary.
void delete_listwise(PreparedData& data, std::vector<ColumnSummary>& columns, int threads) {
  const Index n = data.source->rows();
  data.complete_rows = std::make_unique<CompleteRows>(*data.source, threads);
  data.source = data.complete_rows.get();
  if (data.source->rows() < 2)
    throw InputError(
        "fewer than two rows are complete, because of missing cells",
        columns_where(data.source->cols(), [&](Index j) { return columns[j].observed < n; }));
  columns = summarize_columns(*data.source, threads);
  data.has_missing = false;
}

void standardize(PreparedData& data, const std::vector<ColumnSummary>& columns,
                 const Preparation& how) {
  const Index p = data.source->cols();
  const double root_rows = std::sqrt(static_cast<double>(data.source->rows()));
  const double root_divisor = std::sqrt(data.divisor);
  const bool own_center = how.center.enabled && how.center.values.empty();
  Standardization& z = data.standardization;
  for (Vector* v : {&z.center, &z.multiplier, &z.offset, &z.fill, &data.scale, &data.spread})
    v->resize(p);

  for (Index j = 0; j < p; ++j) {
    const ColumnSummary& column = columns[j];
    z.center[j] = own_center ? column.mean : how.center.enabled ? how.center.values[j] : 0;
    // A constant column's given centre is meant to be that constant, if only rounding parts them.
    if (column.norm == 0 && std::abs(z.center[j] - column.mean) <= 1e-10 * std::abs(column.mean))
      z.center[j] = column.mean;
    // Σ(x − c)² = Σ(x − mean)² + n·(mean − c)². A cell filled with the mean adds to the last alone.
    const double off_center = own_center ? 0 : (column.mean - z.center[j]) + column.mean_remainder;
    const double norm = own_center ? column.norm : std::hypot(column.norm, off_center * root_rows);
    const bool own_rows = how.missing == Missing::pairwise && data.has_missing;
    const double sd =
        norm / (own_rows ? std::sqrt(std::max(column.observed - how.ddof, 1.0)) : root_divisor);
    if (norm == 0) data.constant_columns.push_back(j);

    data.scale[j] = scale_of(how.scale, j, sd);
    data.spread[j] = sd / data.scale[j];
    z.multiplier[j] = 1 / data.scale[j];
    z.offset[j] = own_center ? -column.mean_remainder * z.multiplier[j] : 0;
    z.fill[j] = off_center * z.multiplier[j];
  }
}

}  // namespace

void check_adjustments(const Preparation& how, Index p) {
  for (const auto& [name, given] : {std::pair{"center", &how.center}, {"scale", &how.scale}}) {
    if (!given->values.empty() && std::ssize(given->values) != p)
      throw InputError(std::string(name) + " needs one value for each of the " + std::to_string(p) +
                       " columns, and has " + std::to_string(given->values.size()));
  }
  const Vector &center = how.center.values, &scale = how.scale.values;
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

double unit_of(const Vector& spreads) {
  const double largest = *std::max_element(spreads.begin(), spreads.end());
  const double unit = largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  if (unit > 1e145 || unit < 1e-145)
    throw InputError(std::string("the variances are too ") + (unit > 1 ? "large" : "small") +
                     " for floating point; standardise the columns or change their units");
  return unit;
}

PreparedData prepare(const Source& source, const Preparation& how, int threads) {
  const Index n = source.rows(), p = source.cols();
  if (p == 0) throw InputError("the data has no columns");
  require_rows(n, how.ddof);
  check_adjustments(how, p);

  std::vector<ColumnSummary> columns = summarize_columns(source, threads);
  refuse_bad_cells(columns, n, how.missing);
  refuse_columns(p, "every cell is missing", [&](Index j) { return columns[j].observed == 0; });

  PreparedData data;
  data.source = &source;
  data.has_missing = std::any_of(columns.begin(), columns.end(),
                                 [&](const ColumnSummary& column) { return column.observed < n; });
  if (data.has_missing && how.missing == Missing::listwise) {
    delete_listwise(data, columns, threads);
    require_rows(data.source->rows(), how.ddof);
  }
  data.divisor = data.source->rows() - how.ddof;
  standardize(data, columns, how);
  refuse_columns(p, "the values are too near the limits of floating point", [&](Index j) {
    return !std::isfinite(data.spread[j]) || !std::isfinite(data.standardization.multiplier[j]);
  });
  data.unit = unit_of(data.spread);
  return data;
}

PreparedData prepare_for_correlations(const Source& source, Missing missing, int threads) {
  PreparedData data = prepare(source, {.center = {}, .scale = {}, .missing = missing}, threads);
  if (!data.constant_columns.empty())
    throw InputError("there are no correlations, because the values are constant",
                     data.constant_columns);
  return data;
}

}  // namespace loadstone
