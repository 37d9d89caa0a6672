#include "resampling/components.hpp"

#include <cmath>

namespace loadstone {

Pca components_of(const Source& rows, const Vector& weights, const Recipe& recipe,
                  PcaOptions options) {
  options.preparation.row_weights = weights;
  options.preparation.missing = recipe.missing;
  options.scores = false;
  if (recipe.method == CorrelationMethod::pearson && recipe.missing != Missing::pairwise)
    return pca(rows, options);
  Correlation found = correlation(rows, recipe.method, recipe.missing, 1);
  // As covariances, which the options then scale as they say.
  Vector sd = found.standardization.multiplier;
  const double by_ddof =
      std::sqrt((found.rows_used - 1) / (found.rows_used - options.preparation.ddof));
  const Adjustment& scale = options.preparation.scale;
  for (double& value : sd) value = scale.enabled && scale.values.empty() ? 1 : by_ddof / value;
  scale_columns(found.matrix.view(), sd);
  scale_columns(found.matrix.view().transposed(), sd);
  return pca_of_matrix(found.matrix.view(), found.rows_used, options);
}

}  // namespace loadstone
