// The sum of squared differences from a target, over its cells that are not NaN.
#include <cmath>

#include "rotation/criterion.hpp"

namespace loadstone {

Criterion target_criterion(View<const double> target) {
  return [target](View<const double> loadings, View<double> gradient, double*) {
    double value = 0;
    for (Index j = 0; j < loadings.cols; ++j) {
      for (Index i = 0; i < loadings.rows; ++i) {
        const double difference = std::isnan(target(i, j)) ? 0 : loadings(i, j) - target(i, j);
        gradient(i, j) = 2 * difference;
        value += difference * difference;
      }
    }
    return value;
  };
}

}  // namespace loadstone
