#include "pca/components.hpp"

#include <cmath>

#include "data/message.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/small.hpp"

namespace loadstone {

Request make_request(const PcaOptions& options, const Pca& fit, Index p, Index available,
                     double per_variance) {
  const Index varying = p - std::ssize(fit.constant_columns);
  if (varying == 0)
    throw InputError("there is no variance to analyse: the values are constant",
                     fit.constant_columns);
  if (options.components < 0 || !(options.variance_share >= 0 && options.variance_share < 1))
    throw InputError("ask for a positive number of components, or a share between 0 and 1");
  if (options.components > available) {
    const std::string rows = fit.rows_used > 0 ? message(fit.rows_used, " rows and ") : "";
    throw InputError(message(options.components, " components were asked for, but ", rows, p,
                             " columns have only ", available));
  }
  return {.count = options.components > 0 ? options.components : available,
          .target_sum = options.variance_share * fit.total_variance * per_variance,
          .rank_limit = varying,
          .seed = options.seed,
          .threads = options.threads};
}

void refine_tiny_entries(View<const double> matrix, Eigenpairs& pairs, Index rank) {
  double change = 0;
  for (Index i = 0; i < matrix.rows; ++i) {
    // M·v/λ magnifies v's errors by up to √(M_ii·λ₁)/λ, so it serves only where that is small.
    const double gain = matrix(i, i) > 0 ? std::sqrt(matrix(i, i) * pairs.values[0]) : HUGE_VAL;
    for (Index j = 0; j < rank && gain < 1e-4 * pairs.values[j]; ++j) {
      const View<const double> vector = pairs.vectors.view().col_block({j, j + 1});
      const double refined = inner_product(matrix.col_block({i, i + 1}), vector) / pairs.values[j];
      change = std::max(change, std::abs(refined - std::exchange(pairs.vectors(i, j), refined)));
    }
  }
  if (change > 1e-13) orthonormalize(pairs.vectors.view());
}

Vector finalize_eigenvectors(Pca& fit, Index rank) {
  const auto zero_constant_entries = [&] {
    double largest = 0;
    for (Index j = 0; j < rank; ++j)
      for (Index column : fit.constant_columns)
        largest = std::max(largest, std::abs(std::exchange(fit.eigenvectors(column, j), 0)));
    return largest;
  };
  // Only an eigenvalue close to zero mixes this much with the constant columns' null vectors.
  if (zero_constant_entries() > 1e-12) {
    orthonormalize(fit.eigenvectors.view());
    zero_constant_entries();
  }
  Vector signs = conventional_signs(fit.eigenvectors.view());
  scale_columns(fit.eigenvectors.view(), signs);
  return signs;
}

}  // namespace loadstone
