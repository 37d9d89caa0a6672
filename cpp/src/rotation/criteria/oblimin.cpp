// Direct oblimin: ¼ Σ L_ij²·M_ij, where M_ij = Σ_{l≠j} L_il², less γ/p times its column sum.
#include <numeric>

#include "rotation/criterion.hpp"

namespace loadstone {

Criterion oblimin_criterion(double gamma) {
  return [gamma](View<const double> loadings, View<double> gradient, double* scratch) {
    double *rows = scratch, *cols = scratch + loadings.rows;
    square_sums(loadings, rows, cols);
    const double total = std::accumulate(cols, cols + loadings.cols, 0.0);
    for (Index j = 0; j < loadings.cols; ++j) cols[j] = -gamma / loadings.rows * (total - cols[j]);
    return quartic(loadings, rows, cols, gradient);
  };
}

}  // namespace loadstone
