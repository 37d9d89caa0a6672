// Regresses every column of prepared data on some covariates, and leaves the data their residuals.
#pragma once

#include "passes/prepared_data.hpp"
#include "passes/residual_source.hpp"

namespace loadstone {

class LeastSquares {
 public:
  /// `design` covers the rows that `data` left out too. Over the others, with their weights, its
  /// basis must have orthogonal columns that sum to 0 in each group, and no group may be empty.
  /// `data` must be centred on its means. It then reads from this object.
  LeastSquares(PreparedData& data, const DesignMatrix& design, const Preparation& preparation,
               int threads);
  LeastSquares(const LeastSquares&) = delete;

  /// Lets the passes over the residuals take this shortcut.
  void allow(Shortcut shortcut, const PreparedData& data) {
    residuals_->allow(shortcut, data.cloud(Points::rows), squares_);
  }

  /// Bounds the error of a column's effects, as a share of its own size.
  double rounding() const;

  /// Estimates ‖F·Eᵀ‖², the largest eigenvalue that the fitted values would have in the cloud.
  double largest_fitted_eigenvalue(const PreparedData& data) const;

  Vector means, remainders, sd;  ///< of the columns themselves
  Matrix<double> effects;        ///< p × terms, in the data's units
  /// The share of the variance that the covariates explain. With estimated scales it is the mean
  /// of the columns' R².
  double explained_share = 0;

 private:
  void select_rows(const PreparedData& data, const DesignMatrix& design);
  void estimate_effects(const PreparedData& data, int threads);

  /// Sums the squared residuals of these columns, and corrects their effects by the residuals' own.
  /// Writes each one's residual standard deviation as a share of `sd`, or 0 if it is only rounding.
  void measure_residuals(const PreparedData& data, const std::vector<Index>& columns,
                         Vector& shares);

  std::vector<Index> groups_;
  Matrix<double> basis_;
  DesignMatrix design_;
  Vector weights_, squares_;  // `squares_` is the diagonal of FᵀWF.
  std::optional<ResidualSource> residuals_;
};

}  // namespace loadstone
