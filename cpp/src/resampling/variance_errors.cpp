#include "resampling/variance_errors.hpp"

#include <cmath>

#include "linalg/multiply.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/prepared_data.hpp"

namespace loadstone {

// Along a unit vector v, a row z has the score y = v·z, and its influence on the variance λ is
// y² − λ·q. With fixed scales q is 1, and with estimated ones it is Σ v_j²·z_j²/mean(z_j²).
void write_variance_errors(const Source& rows, const Vector& weights, const Recipe& recipe,
                           View<const double> loadings, double* errors) {
  const Index n = rows.rows(), p = loadings.rows, k = loadings.cols;
  std::fill_n(errors, k, 1.0);
  if (recipe.method != CorrelationMethod::pearson) return;
  const auto* options = std::get_if<PcaOptions>(&recipe.fit);
  Preparation preparation = options ? options->preparation : Preparation{};
  preparation.row_weights = weights;
  preparation.missing = Missing::mean;
  const PreparedData data = prepare(rows, preparation, 1);
  const bool scaled = preparation.scale.is_estimated();

  // The lengths of v and of q cancel below.
  Matrix<double> axes(p, k), shares(p, k);
  for (Index l = 0; l < k; ++l) {
    for (Index j = 0; j < p; ++j) {
      axes(j, l) = loadings(j, l) / data.unit;
      shares(j, l) = data.column_sd[j] > 0 ? std::pow(loadings(j, l) / data.column_sd[j], 2) : 0;
    }
  }

  struct Sums {
    double s = 0, q = 0, ss = 0, sq = 0, qq = 0;  // s is y².
  };
  std::vector<Sums> sums(k);
  const Cloud cloud = data.cloud(Points::rows);
  Cloud::Reader<double> reader(cloud);
  for_each_piece({0, n}, std::max<Index>(16, 32768 / p), [&](Range piece) {
    const View<double> z = reader.read({0, p}, piece).transposed();
    const Matrix<double> scores = multiply(z, axes.view());
    Matrix<double> lengths;
    if (scaled) {
      for (Index j = 0; j < p; ++j)
        for (Index i = 0; i < z.rows; ++i) z(i, j) *= z(i, j);
      lengths = multiply(z, shares.view());
    }
    for (Index l = 0; l < k; ++l) {
      Sums sum = sums[l];
      for (Index i = 0; i < z.rows; ++i) {
        const double weight = data.weights.empty() ? 1 : data.weights[piece.begin + i];
        const double s = scores(i, l) * scores(i, l), q = scaled ? lengths(i, l) : weight;
        sum.s += s, sum.q += q, sum.ss += s * s, sum.sq += s * q, sum.qq += q * q;
      }
      sums[l] = sum;
    }
  });
  for (Index l = 0; l < k; ++l) {
    const auto [s, q, ss, sq, qq] = sums[l];
    // To Σ(s/Σs − q/Σq)² is added the second-order term of a sample variance's own variance. It is
    // all that remains for a score with two equally likely values.
    const double first_order = ss / (s * s) - 2 * sq / (s * q) + qq / (q * q);
    errors[l] = std::sqrt(std::max(first_order, 0.0) + 2 / (n * (n - 1.0)));
  }
}

}  // namespace loadstone
