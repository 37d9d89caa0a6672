// A rotation criterion is a value to minimise and its gradient. Each is one file in criteria/.
#pragma once

#include <functional>

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Returns the value at the loadings and writes the gradient. Both matrices are column-major.
/// `scratch` has a cell for each row and then each column.
using Criterion =
    std::function<double(View<const double> loadings, View<double> gradient, double* scratch)>;

Criterion varimax_criterion();
Criterion crawford_ferguson_criterion(double kappa);
Criterion oblimin_criterion(double gamma);
Criterion geomin_criterion(double epsilon);
Criterion bifactor_criterion();
Criterion target_criterion(View<const double> target);

/// Writes the sums of squares of each row, and of each column.
void square_sums(View<const double> loadings, double* rows, double* cols);

/// Writes G_ij = L_ij·(rows_i + cols_j − L_ij²), the gradient of a family of quartic criteria, and
/// returns their value, which by Euler's theorem is Σ G_ij·L_ij / 4.
double quartic(View<const double> loadings, const double* rows, const double* cols,
               View<double> gradient);

}  // namespace loadstone
