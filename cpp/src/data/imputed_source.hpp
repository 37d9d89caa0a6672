// A source whose missing cells are filled in from a low-rank model as they are read.
#pragma once

#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

class ImputedSource final : public Source {
 public:
  /// A missing value is imputed so that, once standardised, it equals its entry of left·rightᵀ.
  ImputedSource(const Source& incomplete, const Standardization& z, View<const double> left,
                View<const double> right);

  Index rows() const override { return incomplete_.rows(); }
  Index cols() const override { return incomplete_.cols(); }
  Order order() const override { return incomplete_.order(); }
  bool single_precision() const override { return incomplete_.single_precision(); }
  double bytes() const override { return incomplete_.bytes(); }
  Runs locate(Range rows, Range cols) const override { return incomplete_.locate(rows, cols); }
  Cells fetch(Range rows, Range cols, Buffer& scratch) const override;

  /// Returns (the model's values − the centres)·probes. `probes` has a row for each variable.
  Matrix<double> times(View<const double> probes) const;

 private:
  const Source& incomplete_;
  Matrix<double> left_, right_;  // They are in raw units; the last column adds the centres.
};

}  // namespace loadstone
