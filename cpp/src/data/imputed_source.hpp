// A source whose missing cells are filled in from a low-rank model as they are read.
#pragma once

#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

class ImputedSource final : public Source {
 public:
  /// A missing cell gets the value whose z is its entry of left·rightᵀ.
  ImputedSource(const Source& gapped, const Standardization& z, View<const double> left,
                View<const double> right);

  Index rows() const override { return gapped_.rows(); }
  Index cols() const override { return gapped_.cols(); }
  Order order() const override { return gapped_.order(); }
  bool single_precision() const override { return gapped_.single_precision(); }
  double bytes() const override { return gapped_.bytes(); }
  Runs locate(Range rows, Range cols) const override { return gapped_.locate(rows, cols); }
  Cells fetch(Range rows, Range cols, Buffer& scratch) const override;

  /// The model's values, less the centres, times a matrix with a row for each column.
  Matrix<double> times(View<const double> probes) const;

 private:
  const Source& gapped_;
  Matrix<double> left_, right_;  // in the data's own units, and last a column for the centres
};

}  // namespace loadstone
