// Bi-quartimin (Jennrich and Bentler, 2011): Σ L_ij²·Σ_{l≠j} L_il² over all factors but the first.
#include "rotation/criterion.hpp"

namespace loadstone {

Criterion bifactor_criterion() {
  return [quartimin = oblimin_criterion(0)](View<const double> loadings, View<double> gradient,
                                            double* scratch) {
    const Range groups{1, loadings.cols};
    const double value = quartimin(loadings.col_block(groups), gradient.col_block(groups), scratch);
    set_zero(gradient.col_block({0, 1}));
    for (Index j = 1; j < loadings.cols; ++j)
      for (Index i = 0; i < loadings.rows; ++i) gradient(i, j) *= 4;
    return 4 * value;
  };
}

}  // namespace loadstone
