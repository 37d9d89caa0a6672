// Scores for new rows.
#pragma once

#include <span>

#include "loadstone/matrix.hpp"
#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

/// Standardises rows and multiplies them by p × k weights. Threads may share one.
class Scorer {
 public:
  Scorer(Standardization standardization, View<const double> weights);

  /// Writes n × k scores. Under deletion an incomplete row's are NaN. If asked, it also writes
  /// each standardised row's sum of squares.
  /// Throws InputError for a wrong shape, an infinity, or a missing cell under `Missing::error`.
  void score(const Source& data, Missing missing, View<double> scores, int threads = 0,
             double* squared_distances = nullptr) const;

  /// The sums of the standardised rows in each of `count` groups, p × count. Row i adds weights[i]
  /// times itself to group groups[i]. Throws InputError for a wrong shape or group.
  Matrix<double> group_sums(const Source& data, Missing missing, std::span<const Index> groups,
                            std::span<const double> weights, Index count, int threads = 0) const;

 private:
  void require_width(const Source& data) const;

  Standardization standardization_;
  Index components_;
  Matrix<double> weights_;  // may end in columns of zeros
};

}  // namespace loadstone
