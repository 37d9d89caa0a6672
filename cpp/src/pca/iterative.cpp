// Regularised iterative PCA (Josse and Husson, 2012), for missing values.
//
// Each round standardises the imputed data, and imputes again from its k leading components, each
// shrunk by (λ − σ²)/λ so that noise is not fitted. Two shortcuts leave the fixed point unchanged.
// Each row gets at once the limit of repeated imputation from the current components. And the
// components take just one step of subspace iteration from those of the previous round.
#include "pca/components.hpp"

#include <cmath>
#include <numeric>

#include "data/imputed_source.hpp"
#include "data/message.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/random.hpp"
#include "passes/prepared_data.hpp"
#include "passes/projection.hpp"
#include "pca/completion.hpp"

namespace loadstone {
namespace {

constexpr int max_rounds = 1000;

/// Estimates σ², on the scale of an eigenvalue, from the variance that k components leave.
double noise_variance(double unexplained, double n, double p, double k) {
  const double dof = (n - 1 - k) * (p - k);
  return dof > 0 ? std::max(unexplained, 0.0) * n * p / std::min(n - 1, p) / dof : 0;
}

/// Takes a step of subspace iteration on the orthonormal `basis`, and returns its Ritz values.
Vector subspace_step(const PreparedData& data, Matrix<double>& basis, int threads) {
  Matrix<double> scores = coordinates(data.cloud(Points::rows), basis.view(), threads);
  orthonormalize(scores.view());
  // ZᵀQ = B·R, with B orthonormal. The left singular vectors of R then turn B into the new basis.
  const Matrix<double> product = coordinates(data.cloud(Points::columns), scores.view(), threads);
  copy(product.view(), basis.view());
  orthonormalize(basis.view());
  lapack::Svd svd = lapack::svd(multiply(product.view().transposed(), basis.view()).view());
  basis = multiply(basis.view(), svd.vt.view().transposed());
  for (double& value : svd.values) value *= value * data.unit * data.unit / data.divisor;
  return svd.values;
}

/// ‖a − b‖/‖a‖.
double relative_change(const Matrix<double>& a, const Matrix<double>& b) {
  double difference = 0, size = 0;
  for (Index j = 0; j < a.cols(); ++j)
    for (Index i = 0; i < a.rows(); ++i)
      difference += std::pow(a(i, j) - b(i, j), 2), size += a(i, j) * a(i, j);
  return size > 0 ? std::sqrt(difference / size) : 0;
}

struct Imputation {
  std::unique_ptr<ImputedSource> source;
  int rounds = 0;
  bool converged = false;
};

/// `initial` is the data with mean imputation, and `options` has the weights of its rows.
Imputation impute(const PreparedData& initial, const PcaOptions& options) {
  const Source& source = *initial.source;
  const Index n = source.rows(), p = source.cols(), k = options.components;
  // Extra vectors keep convergence fast where the gap below the k-th eigenvalue is small.
  const Index size = std::min({(k + 11) / 8 * 8, n - 1, p});
  Random random(options.seed);
  Matrix<double> basis(p, size), probes(p, 4), previous_sketch = Matrix<double>::zeros(n, 4);
  fill_uniform(basis.view(), random);
  fill_uniform(probes.view(), random);
  // The probes are divided by the standard deviations, so that every column counts alike.
  Vector inverse_sd(p);
  for (Index j = 0; j < p; ++j)
    if (const double sd = initial.column_sd[j]; sd > 0)
      inverse_sd[j] = initial.standardization.multiplier[j] / sd;
  scale_columns(probes.view().transposed(), inverse_sd);
  for (int warm_up = 0; warm_up < 3; ++warm_up) subspace_step(initial, basis, options.threads);

  Imputation result;
  PreparedData filled;
  for (double last_change = 1; !result.converged && result.rounds < max_rounds; ++result.rounds) {
    const PreparedData& data = result.source ? filled : initial;
    const Vector values = subspace_step(data, basis, options.threads);
    const Vector& sd = data.column_sd;
    const double total = std::inner_product(sd.begin(), sd.end(), sd.begin(), 0.0);
    const double noise =
        noise_variance(total - std::reduce(values.begin(), values.begin() + k), n, p, k);
    RowModel model{Matrix<double>::copy_of(basis.view().col_block({0, k})),
                   Vector(p, std::max(noise, 1e-13 * values[0]))};
    Vector signal(k);
    for (Index j = 0; j < k; ++j) signal[j] = std::sqrt(std::max(values[j] - noise, 0.0));
    scale_columns(model.loadings.view(), signal);
    // Rounding in its imputed values would give a constant column a variance to standardise.
    for (Index j : initial.constant_columns) set_zero(model.loadings.view().row_block({j, j + 1}));
    result.source = std::make_unique<ImputedSource>(
        impute_rows(source, data.standardization, model, 0, options.threads));

    // The model's product with fixed probes measures its change, however its axes are rotated.
    Matrix<double> sketch = result.source->times(probes.view());
    const double change = relative_change(sketch, previous_sketch);
    // Changes that shrink at the rate r sum to change/(1 − r).
    const double remaining = change / std::max(1 - change / last_change, 0.01);
    result.converged = remaining <= (source.single_precision() ? 1e-5 : 1e-6);
    previous_sketch = std::move(sketch);
    last_change = change;
    filled = prepare(*result.source, options.preparation, options.threads);
  }
  return result;
}

}  // namespace

Pca iterative_pca(const Source& source, const PcaOptions& user_options) {
  PcaOptions options = user_options;
  options.preparation.missing = Missing::mean;
  const PreparedData initial = prepare(source, options.preparation, options.threads);
  const Index n = initial.source->rows(), p = source.cols(), k = options.components;
  if (k < 1 || k >= std::min(n - 1, p))
    throw InputError(message("iterative imputation needs a number of components, from 1 to ",
                             std::min(n - 1, p) - 1));
  options.preparation.row_weights = initial.weights;
  const bool varies = std::ssize(initial.constant_columns) < p;
  const Imputation result =
      initial.has_missing && varies ? impute(initial, options) : Imputation{nullptr, 0, true};

  Pca fit =
      pca(result.source ? static_cast<const Source&>(*result.source) : *initial.source, options);
  fit.kept_rows = initial.kept_rows;
  const double explained = std::reduce(fit.eigenvalues.begin(), fit.eigenvalues.end());
  fit.imputation = {result.rounds, result.converged,
                    noise_variance(fit.total_variance - explained, n, p, k)};
  return fit;
}

}  // namespace loadstone
