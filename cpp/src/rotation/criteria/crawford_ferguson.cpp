// Crawford and Ferguson (1970): ¼ Σ L_ij²·((1 − κ)·Σ_{l≠j} L_il² + κ·Σ_{m≠i} L_mj²).
#include "rotation/criterion.hpp"

namespace loadstone {

Criterion crawford_ferguson_criterion(double kappa) {
  return [kappa](View<const double> loadings, View<double> gradient, double* scratch) {
    double *rows = scratch, *cols = scratch + loadings.rows;
    square_sums(loadings, rows, cols);
    for (Index i = 0; i < loadings.rows; ++i) rows[i] *= 1 - kappa;
    for (Index j = 0; j < loadings.cols; ++j) cols[j] *= kappa;
    return quartic(loadings, rows, cols, gradient);
  };
}

}  // namespace loadstone
