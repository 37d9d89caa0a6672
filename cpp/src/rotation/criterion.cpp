#include "rotation/criterion.hpp"

#include "kernels/kernels.hpp"
#include "linalg/small.hpp"

namespace loadstone {

void square_sums(View<const double> loadings, double* rows, double* cols) {
  std::fill_n(rows, loadings.rows, 0.0);
  std::fill_n(cols, loadings.cols, 0.0);
  kernels::cells(loadings).add_row_squares(loadings, rows);
  kernels::cells(loadings).add_row_squares(loadings.transposed(), cols);
}

double quartic(View<const double> loadings, const double* rows, const double* cols,
               View<double> gradient) {
  for (Index j = 0; j < loadings.cols; ++j) {
    const double* l = &loadings(0, j);
    double* g = &gradient(0, j);
    const double col = cols[j];
    for (Index i = 0; i < loadings.rows; ++i) g[i] = l[i] * (rows[i] + col - l[i] * l[i]);
  }
  return inner_product(loadings, gradient) / 4;
}

}  // namespace loadstone
