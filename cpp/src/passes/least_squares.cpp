#include "passes/least_squares.hpp"

#include <cmath>
#include <limits>

#include "data/checks.hpp"
#include "data/memory.hpp"
#include "data/rounding.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/random.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/design_products.hpp"

namespace loadstone {

LeastSquares::LeastSquares(PreparedData& data, const DesignMatrix& design,
                           const Preparation& preparation, int threads) {
  const Index p = data.source->cols();
  require_memory(32.0 * p * design.terms(), "use covariates with fewer categories",
                 "the effects of ", design.terms(), " terms on ", p, " columns");
  select_rows(data, design);
  Standardization& z = data.standardization;
  for (Index j = 0; j < p; ++j) {
    sd.push_back(data.column_sd[j] / z.multiplier[j]);
    means.push_back(z.center[j]);
    remainders.push_back(-z.offset[j] / z.multiplier[j]);
  }
  estimate_effects(data, threads);
  residuals_.emplace(*data.source,
                     Regression{design_, means, remainders, effects.view(), data.has_missing});

  Vector r2(p), shares(p);  // A share is √(1 − R²).
  for (Index t = 0; t < design_.terms(); ++t)
    for (Index j = 0; j < p; ++j)
      if (sd[j] > 0) r2[j] += squares_[t] / data.divisor * std::pow(effects(j, t) / sd[j], 2);
  for (Index j = 0; j < p; ++j) shares[j] = sd[j] > 0 ? std::sqrt(std::max(1 - r2[j], 0.0)) : 0;
  // Below this, 1 − R² errs by over 1e-10 of itself, which float32 data can bear. A small residual
  // may also be nothing but the rounding of the cells.
  const double least_share =
      std::sqrt(data.source->single_precision() ? 1e-3 : std::min(rounding() / 1e-10, 0.25));
  const auto is_doubtful = [&](Index j) {
    return sd[j] > 0 &&
           (shares[j] < least_share || shares[j] * sd[j] < 2 * rounding_near(means[j], true));
  };
  measure_residuals(data, indices_where(p, is_doubtful), shares);

  double total = 0, remaining = 0;
  data.constant_columns = indices_where(p, [&](Index j) { return shares[j] == 0; });
  data.removed.resize(p);
  for (Index j = 0; j < p; ++j) {
    const double variance = std::pow(data.column_sd[j] / data.unit, 2);
    total += variance, remaining += variance * shares[j] * shares[j];
    data.removed[j] = std::abs(means[j]) + sd[j];
    if (preparation.scale.is_estimated())
      data.scale[j] = scale_of(preparation.scale, j, shares[j] * sd[j]);
    z.multiplier[j] = sqrt_column_weight(preparation, j) / data.scale[j];
    data.column_sd[j] = shares[j] * sd[j] / data.scale[j] * sqrt_column_weight(preparation, j);
    z.center[j] = z.offset[j] = z.fill[j] = 0;
  }
  if (total > 0 && remaining == 0)
    throw InputError("there is no variance to analyse: the covariates determine every column");
  explained_share = total > 0 ? std::max(1 - remaining / total, 0.0) : 0;
  data.without_rounding = z;
  for (Index j : data.constant_columns) data.without_rounding->multiplier[j] = 0;
  data.unit = unit_of(data.column_sd);
  data.source = &*residuals_;
  data.has_missing = false;
}

double LeastSquares::rounding() const {
  // On discrete data the rounding errors of a long sum can all have one sign.
  return std::max(1e-13, std::ssize(groups_) * std::numeric_limits<double>::epsilon() / 8);
}

void LeastSquares::select_rows(const PreparedData& data, const DesignMatrix& design) {
  const Index n = data.source->rows(), d = design.basis.cols;
  weights_ = data.weights.empty() ? Vector(n, 1.0) : data.weights;
  squares_.resize(design.terms());
  basis_ = Matrix<double>(n, d, Order::row_major);
  for (Index i = 0; i < n; ++i) {
    const Index row = data.kept_rows.empty() ? i : data.kept_rows[i];
    squares_[groups_.emplace_back(design.groups[row])] += weights_[i];
    for (Index t = 0; t < d; ++t) {
      const double value = basis_(i, t) = design.basis(row, t);
      squares_[design.group_count + t] += weights_[i] * value * value;
    }
  }
  if (std::ranges::count(squares_, 0.0) > 0)
    throw InputError("a term of the covariates is zero in every row");
  design_ = {groups_, design.group_count, basis_.view()};
}

// The terms are orthogonal, so the effects are Zᵀ·W·F over the terms' sums of squares.
void LeastSquares::estimate_effects(const PreparedData& data, int threads) {
  const Index p = data.source->cols();
  effects = design_sums(data.unweighted_cloud(Points::rows), design_, weights_, threads);
  Vector units(p);
  for (Index j = 0; j < p; ++j)
    units[j] = data.column_sd[j] > 0 ? data.unit / data.standardization.multiplier[j] : 0;
  for (Index t = 0; t < design_.terms(); ++t)
    for (Index j = 0; j < p; ++j) effects(j, t) = effects(j, t) / squares_[t] * units[j];
}

void LeastSquares::measure_residuals(const PreparedData& data, const std::vector<Index>& columns,
                                     Vector& shares) {
  if (columns.empty()) return;
  const Source& source = *data.source;
  const Index n = source.rows(), count = std::ssize(columns);
  auto sums = Matrix<double>::zeros(design_.terms(), count);
  Vector squares(count);
  std::vector<bool> is_float32(count, true);
  const auto add_column = [&](auto cells, Range rows, Index c, View<double> residuals) {
    const Index j = columns[c];
    residuals_->residuals_of(cells, rows, {j, j + 1}, residuals);
    for (Index i = 0; i < rows.size(); ++i) {
      const Index row = rows.begin + i;
      const double x = cells(i, 0), r = residuals(i, 0) / sd[j], weighted = weights_[row] * r;
      if (is_float32[c] && !loadstone::is_float32(x)) is_float32[c] = false;
      squares[c] += weighted * r;
      sums(groups_[row], c) += weighted;
      for (Index t = 0; t < basis_.cols(); ++t)
        sums(design_.group_count + t, c) += weighted * basis_(row, t);
    }
  };
  const Index cells = source.storage_passes() ? cells_per_large_block : 32768;
  const Index span = columns.back() + 1 - columns.front();
  const Index width = source.order() == Order::row_major ? span : 1 + cells / n;
  Buffer scratch;
  Matrix<double> residuals;
  for (Index first = 0, end; first < count; first = end) {
    end = std::ranges::lower_bound(columns, columns[first] + width) - columns.begin();
    const Range cols{columns[first], columns[end - 1] + 1};
    for_each_piece({0, n}, 1 + cells / cols.size(), [&](Range rows) {
      residuals.reshape(rows.size(), 1);
      std::visit(
          [&](auto block) {
            for (Index c = first; c < end; ++c) {
              const Index at = columns[c] - cols.begin;
              add_column(block.col_block({at, at + 1}), rows, c, residuals.view());
            }
          },
          source.fetch(rows, cols, scratch));
      check_interrupt();
    });
  }

  for (Index c = 0; c < count; ++c) {
    const Index j = columns[c];
    for (Index t = 0; t < design_.terms(); ++t) {
      squares[c] -= sums(t, c) * sums(t, c) / squares_[t];
      effects(j, t) += sums(t, c) / squares_[t] * sd[j];
    }
    const double norm = std::sqrt(std::max(squares[c], 0.0));
    const ColumnSummary left{.weight = static_cast<double>(n),
                             .mean = std::hypot(means[j], sd[j]),
                             .norm = norm * sd[j]};
    // The covariates have rounding of their own, which the regression can magnify.
    shares[j] = norm / std::sqrt(data.divisor);
    if (shares[j] <= 1e-12 || varies_by_rounding(left, is_float32[c])) shares[j] = 0;
  }
}

double LeastSquares::largest_fitted_eigenvalue(const PreparedData& data) const {
  Vector factors = data.of_clouds().multiplier;
  for (double& factor : factors) factor /= data.unit;
  // The power method comes within a small factor in a few steps, which is all that a bound needs.
  Matrix<double> x(effects.rows(), 2);
  Random random(0);
  fill_uniform(x.view(), random);
  double largest = 0;
  for (int step = 0; step < 4; ++step) {
    const Vector norms = column_norms(x.view());
    if (std::ranges::min(norms) == 0) break;
    scale_columns(x.view(), Vector{1 / norms[0], 1 / norms[1]});
    scale_columns(x.view().transposed(), factors);
    Matrix<double> coefficients = multiply(effects.view().transposed(), x.view());
    scale_columns(coefficients.view().transposed(), squares_);
    x = multiply(effects.view(), coefficients.view());
    scale_columns(x.view().transposed(), factors);
    largest = std::ranges::max(column_norms(x.view()));
  }
  return largest;
}

}  // namespace loadstone
