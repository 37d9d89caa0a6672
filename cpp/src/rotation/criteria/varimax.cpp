// Varimax (Kaiser, 1958): minus p/4 times the summed variances of the squared loadings.
#include "rotation/criterion.hpp"

namespace loadstone {

Criterion varimax_criterion() {
  return [](View<const double> loadings, View<double> gradient, double* scratch) {
    double *rows = scratch, *cols = scratch + loadings.rows;
    square_sums(loadings, rows, cols);
    std::fill_n(rows, loadings.rows, 0.0);
    for (Index j = 0; j < loadings.cols; ++j) cols[j] /= loadings.rows;
    return quartic(loadings, rows, cols, gradient);
  };
}

}  // namespace loadstone
