#include "loadstone/covariance.hpp"

#include "data/memory.hpp"
#include "linalg/blas_threads.hpp"
#include "passes/gram.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

Covariance covariance(const Source& source, double ddof, Missing missing, int threads) {
  if (missing == Missing::iterative)
    throw InputError("only a PCA can impute missing cells iteratively");
  require_matrices(source.cols(), 1);
  const SerialBlas serial;
  // Standardised columns keep the digits of small variances beside huge ones.
  const PreparedData data =
      prepare(source, {.center = {}, .scale = {}, .ddof = ddof, .missing = missing}, threads);
  Vector sd = data.scale;
  for (Index j : data.constant_columns) sd[j] = 0;
  unit_of(sd);  // This throws if a double cannot hold the variances.
  data.refuse_pairwise(missing);
  Matrix<double> matrix = gram<double>(data.cloud(Points::rows), threads);
  for (Index j = 0; j < matrix.cols(); ++j)
    for (Index i = 0; i < matrix.rows(); ++i)
      matrix(i, j) *= sd[i] * sd[j] * (data.unit * data.unit / data.divisor);
  Vector remainders = data.standardization.offset;
  for (Index j = 0; j < matrix.cols(); ++j) remainders[j] *= -data.scale[j];
  return {std::move(matrix), data.standardization.center, std::move(remainders),
          data.source->rows()};
}

}  // namespace loadstone
