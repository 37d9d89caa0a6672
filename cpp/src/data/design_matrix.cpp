#include "data/design_matrix.hpp"

#include "linalg/multiply.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

constexpr Index rows_per_band = 512;

}  // namespace

void DesignMatrix::check(Index n) const {
  const auto is_group = [&](Index group) { return group >= 0 && group < group_count; };
  if (std::ssize(groups) != n || basis.rows != n || !std::ranges::all_of(groups, is_group))
    throw InputError("the covariates need a group and a row for each row of the data");
}

Matrix<double> DesignMatrix::sums(View<const double> x, std::span<const double> row_factors) const {
  auto total = Matrix<double>::zeros(terms(), x.cols, Order::row_major);
  Matrix<double> band;
  for_each_piece({0, x.rows}, rows_per_band, [&](Range rows) {
    const View<double> scaled = band.reshape(rows.size(), x.cols, Order::row_major);
    copy(x.row_block(rows), scaled);
    if (!row_factors.empty()) scale_columns(scaled.transposed(), &row_factors[rows.begin]);
    for (Index i = 0; i < scaled.rows; ++i) {
      const double* from = &scaled(i, 0);
      double* to = &total(groups[rows.begin + i], 0);
      for (Index j = 0; j < x.cols; ++j) to[j] += from[j];
    }
    multiply_add(basis.row_block(rows).transposed(), scaled, total.view().row_block(of_basis()));
  });
  return total;
}

void DesignMatrix::subtract(View<const double> coefficients, std::span<const double> row_factors,
                            View<double> x) const {
  const auto by_row = Matrix<double>::copy_of(coefficients, Order::row_major);
  Matrix<double> band;
  for_each_piece({0, x.rows}, rows_per_band, [&](Range rows) {
    const View<double> fitted = band.reshape(rows.size(), x.cols, Order::row_major);
    for (Index i = 0; i < fitted.rows; ++i)
      std::copy_n(&by_row(groups[rows.begin + i], 0), x.cols, &fitted(i, 0));
    multiply_add(basis.row_block(rows), by_row.view().row_block(of_basis()), fitted);
    for (Index i = rows.begin; i < rows.end; ++i) {
      const double factor = row_factors.empty() ? 1 : row_factors[i];
      for (Index j = 0; j < x.cols; ++j) x(i, j) -= factor * fitted(i - rows.begin, j);
    }
  });
}

}  // namespace loadstone
