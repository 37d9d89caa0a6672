#include "passes/residual_source.hpp"

#include <cmath>

#include "data/chosen_rows.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/design_products.hpp"
#include "passes/gram.hpp"
#include "passes/projection.hpp"
#include "passes/triangular_factor.hpp"

namespace loadstone {
namespace {

Points opposite(Points points) { return points == Points::rows ? Points::columns : Points::rows; }

Cloud with_points(const Cloud& cloud, Points points) {
  return {cloud.source(), cloud.standardization(), cloud.fills_missing(), cloud.factor(),
          points,         cloud.row_factors()};
}

/// Returns what the cloud multiplies each column by.
Vector column_factors(const Cloud& cloud) {
  Vector factors = cloud.standardization().multiplier;
  for (double& factor : factors) factor *= cloud.factor();
  return factors;
}

/// Calls visit(block) for large pieces of the cloud's points, each as a dense cloud of its own.
void for_each_large_block(const Cloud& cloud, auto visit) {
  const Index m = cloud.dimension();
  const Vector zeros(m), ones(m, 1.0);
  const Standardization unchanged{zeros, ones, zeros, zeros};
  Cloud::Reader<double> reader(cloud);
  const Index step = std::max<Index>(cells_per_large_block / m, std::min<Index>(m / 2, 2048));
  for_each_piece({0, cloud.count()}, std::max<Index>(step, 1), [&](Range points) {
    const View<const double> a = reader.read({0, m}, points).transposed();
    const DenseSource block = dense_source(a);
    visit(Cloud(block, unchanged, false, 1, Points::rows));
  });
}

}  // namespace

class ResidualSource::DataCloud {
 public:
  DataCloud(const ResidualSource& source, const Cloud& of_residuals)
      : z_(of_residuals.standardization()),
        cloud_(source.data_, z_, source.regression_.fills_missing, of_residuals.factor(),
               of_residuals.points(), of_residuals.row_factors()) {
    for (Index j = 0; j < source.cols(); ++j) {
      z_.fill[j] = z_.offset[j] - z_.center[j] * z_.multiplier[j];
      z_.offset[j] = z_.fill[j] - source.regression_.remainders[j] * z_.multiplier[j];
      z_.center[j] = source.regression_.means[j];
    }
  }
  DataCloud(const DataCloud&) = delete;

  operator const Cloud&() const { return cloud_; }

 private:
  Standardization z_;
  Cloud cloud_;
};

ResidualSource::ResidualSource(const Source& data, const Regression& regression,
                               std::shared_ptr<const void> owned)
    : data_(data),
      passes_(data.storage_passes()),
      regression_(regression),
      owned_(std::move(owned)) {
  regression.design.check(rows());
  const Index p = regression.effects.rows;
  if (p != cols())
    throw InputError("the data and the effects of the covariates have different columns");
  if (std::ssize(regression.means) != p || std::ssize(regression.remainders) != p ||
      regression.effects.cols != regression.design.terms())
    throw InputError("the covariates and their effects have different sizes");
}

void ResidualSource::residuals_of(const Cells& cells, Range rows, Range cols,
                                  View<double> block) const {
  const auto& [design, means, remainders, all_effects, fills_missing] = regression_;
  const View<const double> effects = all_effects.row_block(cols);
  const Index* groups = &design.groups[rows.begin];
  const double *mean = &means[cols.begin], *remainder = &remainders[cols.begin];
  set_zero(block);
  multiply_add(design.basis.row_block(rows), effects.col_block(design.of_basis()).transposed(),
               block);
  std::visit(
      [&, fills = fills_missing](auto x) {
        const auto write = [&](Index i, Index j) {
          const double deviation = (x(i, j) - mean[j]) - remainder[j];
          const double filled = fills && deviation != deviation ? 0 : deviation;
          block(i, j) = (filled - effects(j, groups[i])) - block(i, j);
        };
        if (order() == Order::row_major) {
          for (Index i = 0; i < block.rows; ++i)
            for (Index j = 0; j < block.cols; ++j) write(i, j);
        } else {
          for (Index j = 0; j < block.cols; ++j)
            for (Index i = 0; i < block.rows; ++i) write(i, j);
        }
      },
      cells);
}

Cells ResidualSource::fetch(Range rows, Range cols, Buffer& scratch) const {
  const View<double> block = scratch.aligned_matrix<double>(rows.size(), cols.size(), order());
  Buffer inner_scratch;
  residuals_of(data_.fetch(rows, cols, inner_scratch), rows, cols, block);
  return View<const double>(block);
}

std::vector<ColumnSummary> ResidualSource::summarize(const Vector& weights, int threads) const {
  ResidualSource by_blocks = *this;
  by_blocks.passes_ = nullptr;
  return summarize_columns(by_blocks, threads, weights);
}

std::unique_ptr<Source> ResidualSource::choose_rows(const std::vector<Index>& kept) const {
  return std::make_unique<ChosenRows>(*this, kept);
}

Matrix<double> ResidualSource::effects_times(const Cloud& cloud, View<const double> x) const {
  auto scaled = Matrix<double>::copy_of(x);
  scale_columns(scaled.view().transposed(), column_factors(cloud));
  return multiply(regression_.effects.transposed(), scaled.view());
}

void ResidualSource::subtract_effects(const Cloud& cloud, View<const double> coefficients,
                                      View<double> y) const {
  Matrix<double> fitted = multiply(regression_.effects, coefficients);
  const Vector factors = column_factors(cloud);
  for (Index j = 0; j < y.cols; ++j)
    for (Index i = 0; i < y.rows; ++i) y(i, j) -= factors[i] * fitted(i, j);
}

void ResidualSource::allow(Shortcut shortcut, const Cloud& cloud, Vector squares) {
  shortcut_ = shortcut, squares_ = std::move(squares), fitted_root_ = nullptr;
  if (shortcut != Shortcut::in_float) return;
  const Vector factors = column_factors(cloud);
  Matrix<float> root(cols(), regression_.effects.cols, Order::row_major);
  Vector norms = squares_;
  for (double& norm : norms) norm = std::sqrt(norm);
  for (Index j = 0; j < root.rows(); ++j)
    for (Index t = 0; t < root.cols(); ++t)
      root(j, t) = static_cast<float>(regression_.effects(j, t) * factors[j] * norms[t]);
  fitted_root_ = std::make_shared<const Matrix<float>>(std::move(root));
}

void ResidualSource::subtract_fitted_in_float(View<const double> x, View<double> y) const {
  constexpr Index band = 256;  // Sums in float32 are this short, and are then added in float64.
  const View<const float> root = fitted_root_->view();
  auto total = Matrix<double>::zeros(root.cols, x.cols);
  Matrix<float> part, sum;
  for_each_piece({0, x.rows}, band, [&](Range rows) {
    copy(x.row_block(rows), part.reshape(rows.size(), x.cols));
    set_zero(sum.reshape(root.cols, x.cols));
    multiply_add(root.row_block(rows).transposed(), part.view(), sum.view());
    add(sum.view(), total.view());
  });
  scale_columns(total.view(), Vector(x.cols, -1.0));
  copy(total.view(), sum.reshape(root.cols, x.cols, Order::row_major));
  for_each_piece({0, x.rows}, band, [&](Range rows) {
    set_zero(part.reshape(rows.size(), x.cols, Order::row_major));
    multiply_add(root.row_block(rows), sum.view(), part.view());
    add(part.view(), y.row_block(rows));
  });
}

void ResidualSource::project_out(const Cloud& cloud, View<double> x) const {
  Matrix<double> coefficients = regression_.design.sums(x, cloud.row_factors());
  for (Index t = 0; t < coefficients.rows(); ++t)
    for (Index j = 0; j < x.cols; ++j) coefficients(t, j) /= squares_[t];
  regression_.design.subtract(coefficients.view(), cloud.row_factors(), x);
}

bool ResidualSource::project(const Cloud& cloud, View<const double> axes, View<double> coordinates,
                             double* row_squares, int threads) const {
  // To give a missing residual one value, the data would need a different one in each row.
  if (cloud.fills_missing() && !regression_.fills_missing) return false;
  if (!passes_->project(DataCloud(*this, cloud), axes, coordinates, row_squares, threads))
    return false;
  correct_projection(cloud, axes, coordinates, row_squares, threads);
  return true;
}

bool ResidualSource::project_in_float(const Cloud& cloud, View<const double> axes,
                                      View<double> coordinates, double* row_squares,
                                      int threads) const {
  if (shortcut_ != Shortcut::in_float ||
      !passes_->project_in_float(DataCloud(*this, cloud), axes, coordinates, row_squares, threads))
    return false;
  correct_projection(cloud, axes, coordinates, row_squares, threads);
  return true;
}

void ResidualSource::correct_projection(const Cloud& cloud, View<const double> axes,
                                        View<double> coordinates, double* row_squares,
                                        int threads) const {
  const DesignMatrix& design = regression_.design;
  if (cloud.points() == Points::rows)
    design.subtract(effects_times(cloud, axes).view(), cloud.row_factors(), coordinates);
  else
    subtract_effects(cloud, design.sums(axes, cloud.row_factors()).view(), coordinates);
  if (row_squares && !correct_squares(cloud, row_squares, threads))
    sum_squares_by_blocks(cloud, row_squares);
}

// With f for a row's fitted values, ‖z − f‖² = ‖z‖² − 2·z·f + ‖f‖².
bool ResidualSource::correct_squares(const Cloud& cloud, double* row_squares, int threads) const {
  const DesignMatrix& design = regression_.design;
  const Index d = design.basis.cols;
  const View<const double> effects = regression_.effects;
  const Vector factors = column_factors(cloud);
  // The data is scaled twice, which saves a scaled copy of the effects, unless that would overflow.
  const auto is_extreme = [](double f) { return f != 0 && !(f > 1e-100 && f < 1e100); };
  if (std::ranges::any_of(factors, is_extreme)) return false;
  Standardization twice = cloud.standardization();
  for (Index j = 0; j < cols(); ++j)
    twice.multiplier[j] *= factors[j], twice.offset[j] *= factors[j];
  const DataCloud data(*this, {*this, twice, false, cloud.factor(), Points::rows});
  const Vector with_fitted = loadstone::design_products(data, design, effects, threads);
  auto slopes = Matrix<double>::copy_of(effects.col_block(design.of_basis()));
  scale_columns(slopes.view().transposed(), factors);
  const Matrix<double> overlaps = effects_times(cloud, slopes.view());
  const Matrix<double> within =
      multiply(design.basis, overlaps.view().row_block(design.of_basis()));
  Vector group_squares(design.group_count);
  for (Index g = 0; g < design.group_count; ++g)
    for (Index j = 0; j < cols(); ++j) group_squares[g] += std::pow(effects(j, g) * factors[j], 2);

  double before = 0, after = 0;
  for (Index i = 0; i < rows(); ++i) {
    const Index g = design.groups[i];
    double change = group_squares[g] - 2 * with_fitted[i];
    for (Index t = 0; t < d; ++t)
      change += design.basis(i, t) * (within(i, t) + 2 * overlaps(g, t));
    if (!cloud.row_factors().empty()) change *= cloud.row_factors()[i] * cloud.row_factors()[i];
    const double sum = row_squares[i] + change;
    if (std::isfinite(sum)) before += row_squares[i], after += sum;
    // A row that is alone in its group has no residual.
    row_squares[i] = sum <= 1e-12 * row_squares[i] ? 0 : sum;
  }
  return before <= 1e3 * after;
}

void ResidualSource::sum_squares_by_blocks(const Cloud& cloud, double* row_squares) const {
  const bool by_row = order() == Order::row_major;
  const Cloud stored = with_points(cloud, by_row ? Points::rows : Points::columns);
  Cloud::Reader<double> reader(stored);
  std::fill_n(row_squares, rows(), 0.0);
  const Index m = stored.dimension();
  for_each_piece({0, stored.count()}, 1 + cells_per_large_block / m, [&](Range points) {
    const View<const double> a = reader.read({0, m}, points);
    kernels::cells(a).add_row_squares(by_row ? a.transposed() : a,
                                      row_squares + (by_row ? points.begin : 0));
    check_interrupt();
  });
}

void ResidualSource::apply(const Cloud& cloud, View<const double> x, View<double> y, bool single,
                           int threads) const {
  if (shortcut_ == Shortcut::none) {
    const Matrix<double> middle = coordinates(cloud, x, threads);
    copy(coordinates(with_points(cloud, opposite(cloud.points())), middle.view(), threads).view(),
         y);
    return;
  }
  const DataCloud data(*this, cloud);
  single = single && shortcut_ == Shortcut::in_float;
  if (cloud.points() == Points::rows) {
    passes_->apply(data, x, y, single, threads);
    if (single) return subtract_fitted_in_float(x, y);
    Matrix<double> coefficients = effects_times(cloud, x);
    scale_columns(coefficients.view().transposed(), squares_);
    return subtract_effects(cloud, coefficients.view(), y);
  }
  auto projected = Matrix<double>::copy_of(x);
  project_out(cloud, projected.view());
  passes_->apply(data, projected.view(), y, single, threads);
  project_out(cloud, y);
}

std::optional<Matrix<double>> ResidualSource::gram(const Cloud& cloud, bool single,
                                                   int threads) const {
  if (shortcut_ == Shortcut::none) {
    auto total = Matrix<double>::aligned(cloud.dimension(), cloud.dimension());
    set_zero(total.view());
    for_each_large_block(cloud, [&](const Cloud& block) {
      add(loadstone::gram<double>(block, threads).view(), total.view());
    });
    return total;
  }
  std::optional<Matrix<double>> matrix =
      passes_->gram(DataCloud(*this, cloud), single && shortcut_ == Shortcut::in_float, threads);
  if (!matrix) return {};
  if (cloud.points() == Points::rows) {
    auto effects = Matrix<double>::copy_of(regression_.effects);
    scale_columns(effects.view().transposed(), column_factors(cloud));
    auto weighted = Matrix<double>::copy_of(effects.view());
    scale_columns(weighted.view(), squares_);
    multiply_subtract(effects.view(), weighted.view().transposed(), matrix->view());
  } else {
    project_out(cloud, matrix->view());
    project_out(cloud, matrix->view().transposed());
  }
  mirror_lower_triangle(matrix->view());
  return matrix;
}

std::optional<Matrix<double>> ResidualSource::triangular_factor(const Cloud& cloud,
                                                                int threads) const {
  std::optional<Matrix<double>> total;
  for_each_large_block(cloud, [&](const Cloud& block) {
    Matrix<double> r = loadstone::triangular_factor(block, threads);
    if (total)
      lapack::absorb_rows(total->view(), r.view(), true);
    else
      total = std::move(r);
  });
  return total;
}

std::optional<Matrix<double>> ResidualSource::design_sums(const Cloud& cloud,
                                                          const DesignMatrix& other,
                                                          std::span<const double> weights,
                                                          int threads) const {
  if (other.basis.cols > 0) return {};
  const DesignMatrix& design = regression_.design;
  Matrix<double> sums =
      group_sums(DataCloud(*this, cloud), other.groups, weights, other.group_count, threads);
  auto of_terms = Matrix<double>::zeros(design.terms(), other.group_count);
  for (Index i = 0; i < rows(); ++i) {
    of_terms(design.groups[i], other.groups[i]) += weights[i];
    for (Index t = 0; t < design.basis.cols; ++t)
      of_terms(design.group_count + t, other.groups[i]) += weights[i] * design.basis(i, t);
  }
  subtract_effects(cloud, of_terms.view(), sums.view());
  return sums;
}

double ResidualSource::apply_cost(const Cloud& cloud, Index vectors, double dense) const {
  const double passes = shortcut_ == Shortcut::none ? 1.5 : 1;
  return passes * passes_->apply_cost(DataCloud(*this, cloud), vectors, dense);
}

double ResidualSource::gram_cost(const Cloud& cloud, double dense) const {
  const double own = passes_->gram_cost(DataCloud(*this, cloud), dense);
  return shortcut_ == Shortcut::none ? std::max(own, dense) + 200 * cloud.cells() : own;
}

double ResidualSource::gram_error_bound(const Cloud& cloud, double dense) const {
  if (shortcut_ == Shortcut::none) return dense;
  return passes_->gram_error_bound(DataCloud(*this, cloud), dense);
}

}  // namespace loadstone
