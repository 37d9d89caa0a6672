#include "pca/iterative.hpp"

#include <cmath>
#include <numeric>

#include "data/imputed_source.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/random.hpp"
#include "passes/prepared_data.hpp"
#include "passes/projection.hpp"
#include "pca/completion.hpp"

namespace loadstone {
namespace {

constexpr int most_rounds = 1000;

/// σ², on the scale of an eigenvalue, from the variance that k components leave.
double noise_of(double left, double n, double p, double k) {
  const double freedom = (n - 1 - k) * (p - k);
  return freedom > 0 ? std::max(left, 0.0) * n * p / std::min(n - 1, p) / freedom : 0;
}

/// Turns the orthonormal `basis` towards the leading eigenvectors, and returns their eigenvalues.
Vector improve(const PreparedData& data, Matrix<double>& basis, int threads) {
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

/// `gapped` is prepared with its means filled in, and `options` are for its rows.
Imputation impute(const PreparedData& gapped, const PcaOptions& options) {
  const Source& source = *gapped.source;
  const Index n = source.rows(), p = source.cols(), k = options.components;
  // Spare vectors keep the step fast where the k-th eigenvalue has close followers.
  const Index size = std::min({(k + 11) / 8 * 8, n - 1, p});
  Random random(options.seed);
  Matrix<double> basis(p, size), probes(p, 4), seen_before = Matrix<double>::zeros(n, 4);
  fill_uniform(basis.view(), random);
  fill_uniform(probes.view(), random);
  Vector per_sd(p);  // so that every column counts alike towards convergence
  for (Index j = 0; j < p; ++j)
    per_sd[j] =
        gapped.column_sd[j] > 0 ? gapped.standardization.multiplier[j] / gapped.column_sd[j] : 0;
  scale_columns(probes.view().transposed(), per_sd);
  for (int warm_up = 0; warm_up < 3; ++warm_up) improve(gapped, basis, options.threads);

  Imputation found;
  PreparedData filled;
  for (double last_change = 1; !found.converged && found.rounds < most_rounds; ++found.rounds) {
    const PreparedData& data = found.source ? filled : gapped;
    const Vector values = improve(data, basis, options.threads);
    double left = std::inner_product(data.column_sd.begin(), data.column_sd.end(),
                                     data.column_sd.begin(), 0.0);
    const double noise = noise_of(left - std::reduce(values.begin(), values.begin() + k), n, p, k);
    RowModel model{Matrix<double>::copy_of(basis.view().col_block({0, k})),
                   Vector(p, std::max(noise, 1e-13 * values[0]))};
    Vector signal(k);
    for (Index j = 0; j < k; ++j) signal[j] = std::sqrt(std::max(values[j] - noise, 0.0));
    scale_columns(model.loadings.view(), signal);
    // Rounding in its filled cells would give a constant column a variance to standardise.
    for (Index j : gapped.constant_columns) set_zero(model.loadings.view().row_block({j, j + 1}));
    found.source = std::make_unique<ImputedSource>(
        completed(source, data.standardization, model, 0, options.threads));

    // The model's product with fixed probes shows its change, whatever axes it is written on.
    Matrix<double> seen = found.source->times(probes.view());
    const double change = relative_change(seen, seen_before);
    // Changes that shrink at the rate r have change/(1 − r) still to go.
    const double to_go = change / std::max(1 - change / last_change, 0.01);
    found.converged = to_go <= (source.single_precision() ? 1e-5 : 1e-6);
    seen_before = std::move(seen);
    last_change = change;
    filled = prepare(*found.source, options.preparation, options.threads);
  }
  return found;
}

}  // namespace

Pca iterative_pca(const Source& source, const PcaOptions& given) {
  PcaOptions options = given;
  options.preparation.missing = Missing::mean;
  const PreparedData gapped = prepare(source, options.preparation, options.threads);
  const Index n = gapped.source->rows(), p = source.cols(), k = options.components;
  if (k < 1 || k >= std::min(n - 1, p))
    throw InputError("iterative imputation needs a number of components, from 1 to " +
                     std::to_string(std::min(n - 1, p) - 1));
  options.preparation.row_weights = gapped.weights;
  const bool varies = std::ssize(gapped.constant_columns) < p;
  const Imputation found =
      gapped.has_missing && varies ? impute(gapped, options) : Imputation{nullptr, 0, true};

  Pca fit = pca(found.source ? static_cast<const Source&>(*found.source) : *gapped.source, options);
  fit.kept_rows = gapped.kept_rows;
  const double explained = std::reduce(fit.eigenvalues.begin(), fit.eigenvalues.end());
  fit.imputation = {found.rounds, found.converged,
                    noise_of(fit.total_variance - explained, n, p, k)};
  return fit;
}

}  // namespace loadstone
