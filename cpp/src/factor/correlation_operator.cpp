#include "factor/correlation_operator.hpp"

#include <cmath>

#include "linalg/eigenvalues.hpp"
#include "linalg/symmetric_eigen.hpp"
#include "passes/gram.hpp"

namespace loadstone {

Eigenpairs CorrelationOperator::scaled_eigenpairs(const Vector& uniquenesses, Index count) const {
  Standardization z = data_.standardization;
  for (Index j = 0; j < size(); ++j) {
    const double factor = 1 / std::sqrt(uniquenesses[j]);
    z.multiplier[j] *= factor, z.offset[j] *= factor, z.fill[j] *= factor;
  }
  const Cloud cloud(*data_.source, z, data_.has_missing, 1 / std::sqrt(data_.divisor),
                    Points::columns);
  Eigenpairs pairs = largest_eigenpairs(gram<double>(cloud, threads_).view(), count, threads_);
  // The eigenvectors are V = Zᵀ·U/√θ. A factor with θ ≤ 1 has no loadings, and needs no vector.
  Vector inverse_sqrt;
  for (double value : pairs.values) inverse_sqrt.push_back(value > 1 ? 1 / std::sqrt(value) : 0);
  scale_columns(pairs.vectors.view(), inverse_sqrt);
  pairs.vectors = coordinates(cloud, pairs.vectors.view(), threads_);
  return pairs;
}

double CorrelationOperator::scaled_eigenpairs_cost(Index count) const {
  return gram_cost<double>(columns_) + symmetric_eigen_cost(columns_.dimension(), count) +
         projection_cost(columns_, count);
}

}  // namespace loadstone
