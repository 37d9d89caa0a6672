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

  /// Moves the standardisation into the weights of `score_in_float`, which then reads float32 rows
  /// in place. That is a tenth faster, but its error grows with the means. Call this before sharing
  /// it.
  void fold_standardization();

  Index columns() const { return weights_.rows(); }
  Index components() const { return components_; }

  /// Writes n × k scores. Under deletion an incomplete row's are NaN. If asked, it also writes
  /// each standardised row's sum of squares.
  /// Throws InputError for a wrong shape, an infinity, or a missing value under `Missing::error`.
  void score(const Source& data, Missing missing, View<double> scores, int threads = 0,
             double* squared_distances = nullptr) const;

  /// Writes n × k scores of dense data, multiplying in float32 at twice the speed. That errs by
  /// about 3e-7 of a standardised row's length, however large the means. Of the rules it applies
  /// only `Missing::mean`. Returns false, with the scores undefined, if one is not finite or the
  /// data is not dense; `score` then handles it or throws.
  bool score_in_float(const Source& data, View<float> scores, int threads = 0,
                      Missing missing = Missing::error) const;

  /// Scores one row of `columns()` cells into `components()` scores, which must not overlap it.
  /// It allocates nothing, and takes no lock. Returns false, with the scores undefined, if a value
  /// is missing or infinite; `score` then handles it or throws.
  bool score_row(const double* row, double* scores) const noexcept;
  bool score_row(const float* row, double* scores) const noexcept;
  /// These multiply in float32, as `score_in_float` does.
  bool score_row(const double* row, float* scores) const noexcept;
  bool score_row(const float* row, float* scores) const noexcept;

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
  Matrix<float> float_weights_;
  Matrix<float> folded_weights_;
  std::vector<float> intercepts_;  // These are empty unless the standardisation was folded.
  RowModel model_;
};

}  // namespace loadstone
