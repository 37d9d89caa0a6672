#include "loadstone/covariance.hpp"

#include "data/prepared_data.hpp"
#include "parallel/blas_threads.hpp"
#include "passes/gram.hpp"

namespace loadstone {

Covariance covariance(const Source& source, double ddof, Missing missing, int threads) {
  const SerialBlas serial;
  const PreparedData data = prepare(
      source, {.center = {}, .scale = {false, {}}, .ddof = ddof, .missing = missing}, threads);
  Matrix<double> matrix = gram<double>(data.cloud(Points::rows), threads);
  scale_columns(matrix.view(), Vector(matrix.cols(), data.unit * data.unit / data.divisor));
  return {std::move(matrix), data.standardization.center, data.source->rows()};
}

}  // namespace loadstone
