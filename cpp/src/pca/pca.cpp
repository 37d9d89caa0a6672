// This driver prepares the rows and decomposes either ZᵀZ or ZZᵀ. It then finds the other set of
// singular vectors by projecting the data.
#include "loadstone/pca.hpp"

#include <cmath>
#include <limits>
#include <span>

#include "data/memory.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/random.hpp"
#include "linalg/small.hpp"
#include "passes/prepared_data.hpp"
#include "passes/projection.hpp"
#include "pca/components.hpp"
#include "pca/covariates.hpp"

namespace loadstone {
namespace {

/// Returns Σ weight(j)·e_j², where e_j bounds the error that rounding the raw values causes in
/// column j of the cloud.
template <class Weight>
double rounding_variance(const PreparedData& data, Weight weight) {
  const double epsilon = data.source->single_precision() ? std::numeric_limits<float>::epsilon()
                                                         : std::numeric_limits<double>::epsilon();
  const Standardization& z = data.standardization;
  double sum = 0;
  for (Index j = 0; j < std::ssize(data.column_sd); ++j) {
    if (data.column_sd[j] == 0) continue;
    const double size = data.removed.empty() ? std::abs(z.center[j]) : data.removed[j];
    const double error = 2 * epsilon * (size * z.multiplier[j] + data.column_sd[j]) / data.unit;
    sum += weight(j) * (error * error);
  }
  return sum;
}

/// Counts the eigenvalues that exceed the rounding errors of the solver and of the data itself.
Index numerical_rank(const PreparedData& data, const Request& request,
                     const Decomposition& decomposition) {
  const Eigenpairs& pairs = decomposition.pairs;
  // Reporting an eigenvalue as zero adds it to its residual, which must stay within tolerance.
  const double tolerance = Tolerance::of(*data.source).absolute / 2 * pairs.values[0];
  const auto is_noise = [&](Index j) {
    if (pairs.values[j] >= tolerance) return false;
    const double from_data = rounding_variance(data, [&](Index i) {
      if (decomposition.points == Points::columns) return 1.0;
      return data.divisor * pairs.vectors(i, j) * pairs.vectors(i, j);
    });
    return pairs.values[j] <= decomposition.noise + from_data;
  };
  Index rank = std::min(pairs.count(), request.rank_limit);
  while (is_noise(rank - 1)) --rank;
  return rank;
}

template <class T>
void score_rows(const PreparedData& data, Index rank, int threads, Pca& fit) {
  const Cloud cloud = data.unweighted_cloud(Points::rows);
  const Index k = fit.eigenvectors.cols();
  const Matrix<T> axes =
      arranged_axes<T>(fit.eigenvectors.view().col_block({0, rank}), cloud.points_are_contiguous());
  fit.scores = Matrix<double>(fit.rows_used, k, coordinate_order(cloud));
  project(cloud, axes.view(), fit.scores.view().col_block({0, rank}), fit.distances.view().data,
          threads, data.unit);
  set_zero(fit.scores.view().col_block({rank, k}));
}

/// Completes a fit from ZᵀZ, which gives the eigenvectors V. The scores are Z·V.
void finish_from_rows(const PreparedData& data, const PcaOptions& options,
                      Decomposition& decomposition, Index rank, Pca& fit) {
  refine_tiny_entries(decomposition.gram.view(), decomposition.pairs, rank);
  fit.eigenvectors = std::move(decomposition.pairs.vectors);
  finalize_eigenvectors(fit, rank);
  if (!options.scores) return;
  const bool saves_time = (rank + 16.0) * fit.rows_used * fit.eigenvectors.rows() > 1e7;
  // Dense blocks are centred before they are scored, and other storage may not be.
  const bool is_drowned =
      data.source->storage_passes() && decomposition.pairs.values[rank - 1] <
                                           least_eigenvalue_beside_means(data.cloud(Points::rows));
  if (data.source->single_precision() && saves_time && !is_drowned &&
      fit.eigenvalues[rank - 1] >= least_float32_eigenvalue_ratio * fit.eigenvalues[0])
    score_rows<float>(data, rank, options.threads, fit);
  else
    score_rows<double>(data, rank, options.threads, fit);
}

/// Completes a fit from ZZᵀ, which gives the left singular vectors U. The eigenvectors are Zᵀ·U/σ,
/// and the scores U·σ.
void finish_from_columns(const PreparedData& data, const PcaOptions& options,
                         Decomposition& decomposition, Index rank, Pca& fit) {
  const Vector& values = decomposition.pairs.values;
  const Index k = decomposition.pairs.count();
  Vector sigma(k, 0.0), inverse(k, 0.0);
  for (Index j = 0; j < rank; ++j) inverse[j] = 1 / (sigma[j] = std::sqrt(values[j]));
  const Cloud cloud = data.cloud(Points::columns);
  Matrix<double> axes =
      arranged_axes<double>(decomposition.pairs.vectors.view(), cloud.points_are_contiguous());
  scale_columns(axes.view().col_block({0, k}), inverse);
  fit.eigenvectors = Matrix<double>(cloud.count(), k);
  project<double>(cloud, axes.view(), fit.eigenvectors.view(), fit.distances.view().data,
                  options.threads);

  // Zᵀ magnifies u's error towards each larger component, by up to σ₁/σ, and leaves the vectors
  // orthogonal only to residual/λ. Orthonormalising them in order removes just that error.
  Index accurate = rank;
  while (accurate > 0 && decomposition.residual > 1e-11 * values[accurate - 1]) --accurate;
  if (accurate < k) {
    Random random(options.seed);
    fill_uniform(fit.eigenvectors.view().col_block({rank, k}), random);
    orthonormalize_from(accurate, fit.eigenvectors.view(), options.threads);
  }
  const Vector signs = finalize_eigenvectors(fit, rank);
  if (!options.scores) return;
  // Each row of U·σ carries a factor √weight, and dividing by a tiny one would magnify its error.
  if (!data.weights.empty()) return score_rows<double>(data, rank, options.threads, fit);
  for (Index j = 0; j < k; ++j) sigma[j] *= signs[j] * data.unit;
  fit.scores = std::move(decomposition.pairs.vectors);
  scale_columns(fit.scores.view(), sigma);
}

/// Turns the rows' sums of squares into distances. One within rounding of the centre becomes 0.
void finish_distances(const PreparedData& data, Pca& fit) {
  const double total_variance = fit.total_variance / (data.unit * data.unit);
  const double negligible =
      std::min(rounding_variance(data, [](Index) { return 4.0; }), 1e-10 * total_variance);
  const double unit = data.unit;
  for (double& value : std::span(fit.distances.view().data, fit.distances.rows()))
    value = std::sqrt(value > negligible ? value : 0) * unit;
}

void require_result_memory(Index n, Index p, Index k, bool scores, double working_bytes) {
  require_memory(8.0 * k * (p + (scores ? n : 0.0)) + working_bytes,
                 "ask for fewer components, or go without scores", k, " components of ", n,
                 " rows and ", p, " columns");
}

void require_fit_memory(const Source& source, const PcaOptions& options) {
  const Index n = source.rows(), p = source.cols(), order = std::min(n, p);
  // The number of components that a share of the variance takes is not known yet.
  const Index k = options.variance_share > 0 ? 1
                  : options.components > 0   ? std::min(options.components, order)
                                             : order;
  // The working space is that of a full decomposition, or of a Lanczos basis.
  const double working = order * std::min(3.0 * order, 4.0 * k + 200);
  require_result_memory(n, p, k, options.scores, 8 * working);
}

/// Fits prepared rows, which are the residuals of `regression` if there is one.
Pca fit_rows(PreparedData& data, const PcaOptions& options, LeastSquares* regression) {
  const Index p = data.source->cols();
  Pca fit;
  fit.rows_used = data.source->rows();
  fit.constant_columns = data.constant_columns;
  for (double sd : data.column_sd) fit.total_variance += sd * sd;

  // Centring on the sample means uses up one degree of freedom.
  const Index dof = fit.rows_used - (options.preparation.center.is_estimated() ? 1 : 0);
  const double per_variance = data.divisor / (data.unit * data.unit);
  Request request = make_request(options, fit, p, std::min(dof, p), per_variance);
  request.column_sd = &data.column_sd;
  if (regression)
    request.rank_limit = std::min(request.rank_limit, fit.rows_used - regression->effects.cols());
  Decomposition decomposition =
      regression ? decompose_residuals(data, *regression, request, options.solver)
                 : decompose(data, request, options.solver);
  if (options.variance_share > 0)
    require_result_memory(fit.rows_used, p, decomposition.pairs.count(), options.scores, 0);

  const Index rank = numerical_rank(data, request, decomposition);
  fit.solver = decomposition.solver;
  fit.eigenvalues.assign(decomposition.pairs.count(), 0);
  for (Index j = 0; j < rank; ++j)
    fit.eigenvalues[j] = decomposition.pairs.values[j] / per_variance;
  if (options.scores) fit.distances = Matrix<double>(fit.rows_used, 1);
  const auto finish = decomposition.points == Points::rows ? finish_from_rows : finish_from_columns;
  finish(data, options, decomposition, rank, fit);
  if (options.scores) finish_distances(data, fit);
  if (options.scores && options.preparation.scale.is_estimated()) {
    fit.residual_inflations = residual_inflations(data, fit);
    fit.residual_inflation = fit.residual_inflations.back();
  }

  scale_columns(decomposition.gram.view(), Vector(decomposition.gram.cols(), 1 / per_variance));
  fit.sum_of_squares = inner_product(decomposition.gram.view(), decomposition.gram.view());
  if (decomposition.points == Points::rows) fit.matrix = std::move(decomposition.gram);
  fit.standardization = std::move(data.standardization);
  fit.scale = std::move(data.scale);
  fit.spread = std::move(data.column_sd);
  fit.kept_rows = std::move(data.kept_rows);
  return fit;
}

}  // namespace

Pca pca(const Source& source, const PcaOptions& options) {
  require_fit_memory(source, options);
  const SerialBlas serial;
  const Missing missing = options.preparation.missing;
  const bool pearson = options.correlation == CorrelationMethod::pearson;
  if (missing == Missing::iterative) {
    if (!pearson) throw InputError("iterative imputation is for Pearson correlations");
    return iterative_pca(source, options);
  }
  PreparedData data = prepare(source, options.preparation, options.threads);
  if (!pearson || (missing == Missing::pairwise && data.has_missing))
    return pca_of_correlations(std::move(data), options);
  return fit_rows(data, options, nullptr);
}

PcaOfResiduals pca_of_residuals(const Source& source, const PcaOptions& options,
                                const DesignMatrix& design) {
  require_fit_memory(source, options);
  const SerialBlas serial;
  const Preparation& preparation = options.preparation;
  if (!preparation.center.is_estimated() || options.correlation != CorrelationMethod::pearson ||
      preparation.missing == Missing::iterative || preparation.missing == Missing::pairwise)
    throw InputError("covariates need complete or mean-imputed rows, centred on their means");
  design.check(source.rows());
  PreparedData data = prepare(source, preparation, options.threads);
  if (design.terms() >= data.source->rows())
    throw InputError("there is no variance to analyse: the covariates determine every column");
  LeastSquares regression(data, design, preparation, options.threads);
  Pca fit = fit_rows(data, options, &regression);
  return {std::move(fit), std::move(regression.means), std::move(regression.remainders),
          std::move(regression.effects), regression.explained_share};
}

}  // namespace loadstone
