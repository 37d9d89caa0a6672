// Geomin: the sum over the rows of the geometric mean of L_ij² + ε.
#include <cmath>

#include "rotation/criterion.hpp"

namespace loadstone {

Criterion geomin_criterion(double epsilon) {
  return [epsilon](View<const double> loadings, View<double> gradient, double*) {
    const Index k = loadings.cols;
    double value = 0;
    for (Index i = 0; i < loadings.rows; ++i) {
      // Logarithms are slow, so one is taken only when the product nears the limits of a double.
      double logarithm = 0, product = 1;
      for (Index j = 0; j < k; ++j) {
        product *= loadings(i, j) * loadings(i, j) + epsilon;
        if (product < 1e-100 || product > 1e100) logarithm += std::log(std::exchange(product, 1));
      }
      const double mean = std::exp((logarithm + std::log(product)) / k);
      for (Index j = 0; j < k; ++j)
        gradient(i, j) =
            2 * mean / k * loadings(i, j) / (loadings(i, j) * loadings(i, j) + epsilon);
      value += mean;
    }
    return value;
  };
}

}  // namespace loadstone
