// Scores for new rows.
#pragma once

#include <span>

#include "loadstone/matrix.hpp"
#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

/// In this model a standardised row is loadings·u plus noise, for a standard normal u.
struct RowModel {
  Matrix<double> loadings;  ///< p × any number
  Vector noise;             ///< each column's noise variance, which is positive
};

/// Standardises rows and multiplies them by p × k weights. Threads may share one.
class Scorer {
 public:
  /// `Missing::iterative` imputes a row's missing values from its others, and needs the `model`.
  /// Throws InputError if the sizes disagree.
  Scorer(Standardization standardization, View<const double> weights, RowModel model = {});

  Index columns() const { return weights_.rows(); }
  Index components() const { return components_; }

  /// Writes n × k scores. Under deletion an incomplete row's are NaN. If asked, it also writes
  /// each standardised row's sum of squares.
  /// Throws InputError for a wrong shape, an infinity, or a missing value under `Missing::error`.
  void score(const Source& data, Missing missing, View<double> scores, int threads = 0,
             double* squared_distances = nullptr) const;

  /// Writes n × k scores of dense data, multiplying in float32 at twice the speed. That errs by
  /// about 3e-7 of a row's length. Returns false, with the scores undefined, if one is not finite;
  /// `score` then handles the missing values or throws.
  bool score_in_float(const Source& data, View<float> scores, int threads = 0) const;

  /// Scores one row of `columns()` cells into `components()` scores, which must not overlap it.
  /// It allocates nothing, and takes no lock. Returns false, with the scores undefined, if a value
  /// is missing or infinite; `score` then handles it or throws.
  bool score_row(const double* row, double* scores) const noexcept;
  bool score_row(const float* row, double* scores) const noexcept;

  /// Returns the p × count sums of the standardised rows by group. Row i, times weights[i], is
  /// added to group groups[i]. Throws InputError for a wrong shape or group.
  Matrix<double> group_sums(const Source& data, Missing missing, std::span<const Index> groups,
                            std::span<const double> weights, Index count, int threads = 0) const;

 private:
  template <class Pass>
  auto on_cloud(const Source& data, Missing missing, int threads, Pass pass) const;

  Standardization standardization_;
  Index components_;
  Matrix<double> weights_;  // These may be padded with columns of zeros.
  RowModel model_;
};

}  // namespace loadstone
