// The residuals R = Z − F·Eᵀ of a regression on covariates, as a source. They are never stored.
//
// Dense data gives them a block at a time. Storage with passes of its own keeps those, and the
// low-rank term is taken from their results. Products with R and Rᵀ then err by ε·‖Z‖, as explicit
// residuals do.
#pragma once

#include "data/storage_passes.hpp"

namespace loadstone {

/// The residual of cell (i, j) is (x − mean_j) − remainder_j − Σ_t F_it·effects_jt.
struct Regression {
  DesignMatrix design;
  std::span<const double> means, remainders;
  View<const double> effects;  ///< p × terms
  bool fills_missing = false;  ///< whether a missing x counts as its column's mean
};

/// For least-squares residuals RᵀR = ZᵀZ − E·FᵀF·Eᵀ, which the storage's fastest passes can give.
/// That shortcut errs by ε·‖Z‖², for the ε of the arithmetic that it allows.
enum class Shortcut { in_float, in_double, none };

class ResidualSource final : public Source, public StoragePasses {
 public:
  /// The data and the regression's arrays must outlive this, unless `owned` is the data.
  ResidualSource(const Source& data, const Regression& regression,
                 std::shared_ptr<const void> owned = {});

  /// Allows a shortcut for clouds that are scaled and weighted as this one is. Under its row
  /// factors FᵀF must be diagonal, with the entries `squares`.
  void allow(Shortcut shortcut, const Cloud& cloud, Vector squares);

  Index rows() const override { return data_.rows(); }
  Index cols() const override { return data_.cols(); }
  Order order() const override { return data_.order(); }
  bool single_precision() const override { return data_.single_precision(); }
  double bytes() const override { return data_.bytes(); }
  Runs locate(Range rows, Range cols) const override { return data_.locate(rows, cols); }
  Cells fetch(Range rows, Range cols, Buffer& scratch) const override;
  const StoragePasses* storage_passes() const override { return passes_ ? this : nullptr; }

  /// Writes the residuals of a block of the data's own cells.
  void residuals_of(const Cells& cells, Range rows, Range cols, View<double> block) const;

  std::vector<ColumnSummary> summarize(const Vector& weights, int threads) const override;
  std::unique_ptr<Source> choose_rows(const std::vector<Index>& kept) const override;
  bool project(const Cloud& cloud, View<const double> axes, View<double> coordinates,
               double* row_squares, int threads) const override;
  bool project_in_float(const Cloud& cloud, View<const double> axes, View<double> coordinates,
                        double* row_squares, int threads) const override;
  void apply(const Cloud& cloud, View<const double> x, View<double> y, bool single,
             int threads) const override;
  std::optional<Matrix<double>> gram(const Cloud& cloud, bool single, int threads) const override;
  std::optional<Matrix<double>> triangular_factor(const Cloud& cloud, int threads) const override;
  std::optional<Matrix<double>> design_sums(const Cloud& cloud, const DesignMatrix& other,
                                            std::span<const double> weights,
                                            int threads) const override;
  double apply_cost(const Cloud& cloud, Index vectors, double dense) const override;
  double gram_cost(const Cloud& cloud, double dense) const override;
  double gram_error_bound(const Cloud& cloud, double dense) const override;
  Index vectors_per_product() const override { return passes_->vectors_per_product(); }
  bool columns_are_costly() const override { return passes_->columns_are_costly(); }

 private:
  /// The cloud of the data itself that goes with a cloud of its residuals.
  class DataCloud;

  /// Return Eᵀ·x and y −= E·coefficients, where E is scaled as the cloud scales the columns.
  Matrix<double> effects_times(const Cloud& cloud, View<const double> x) const;
  void subtract_effects(const Cloud& cloud, View<const double> coefficients, View<double> y) const;

  /// y −= E·FᵀF·Eᵀ·x, in float32.
  void subtract_fitted_in_float(View<const double> x, View<double> y) const;

  /// Takes from each column of x its projection on the covariates.
  void project_out(const Cloud& cloud, View<double> x) const;

  /// Turns the results of a projection of the data into those of its residuals.
  void correct_projection(const Cloud& cloud, View<const double> axes, View<double> coordinates,
                          double* row_squares, int threads) const;

  /// Turns the rows' sums of squares in Z into those in R. Returns false if too many digits cancel.
  bool correct_squares(const Cloud& cloud, double* row_squares, int threads) const;
  void sum_squares_by_blocks(const Cloud& cloud, double* row_squares) const;

  const Source& data_;
  const StoragePasses* passes_;
  Regression regression_;
  std::shared_ptr<const void> owned_;
  Shortcut shortcut_ = Shortcut::none;
  Vector squares_;
  std::shared_ptr<const Matrix<float>> fitted_root_;  // the cloud's E·√(FᵀF), for `in_float`
};

/// Storage with passes of its own may pay much for each fetch, so its blocks have this many cells.
inline constexpr Index cells_per_large_block = 1 << 21;

}  // namespace loadstone
