// The bootstrap resamples the rows, refits them as the original was fitted, and aligns the factors.
#include <cmath>

#include "correlation/levels.hpp"
#include "data/checks.hpp"
#include "data/memory.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "loadstone/solution.hpp"
#include "resampling/engine.hpp"
#include "resampling/simulated_data.hpp"
#include "resampling/variance_errors.hpp"

namespace loadstone {
namespace {

struct Refit {
  Matrix<double> loadings, phi;
  bool converged = true;
};

Refit refit(const Source& rows, const Vector& weights, const Recipe& recipe) {
  Refit unrotated;
  if (const auto* options = std::get_if<PcaOptions>(&recipe.fit)) {
    PcaOptions pca_options = *options;
    pca_options.preparation.row_weights = weights;
    pca_options.preparation.missing = recipe.missing;
    pca_options.correlation = recipe.method;
    pca_options.scores = false;
    Pca fit = pca(rows, pca_options);
    for (double& value : fit.eigenvalues) value = std::sqrt(std::max(value, 0.0));
    scale_columns(fit.eigenvectors.view(), fit.eigenvalues);
    unrotated.loadings = std::move(fit.eigenvectors);
  } else {
    const SolutionOptions extraction_only{.extraction = std::get<FactorOptions>(recipe.fit),
                                          .rotation = {},
                                          .scores = {},
                                          .correlation = recipe.method,
                                          .missing = recipe.missing};
    Factors fit = fa(rows, extraction_only).unrotated;
    unrotated = {std::move(fit.loadings), {}, fit.converged};
  }
  unrotated.phi = identity(unrotated.loadings.cols());
  if (!recipe.rotation) return unrotated;
  Rotation rotated = rotate(unrotated.loadings.view(), *recipe.rotation);
  return {std::move(rotated.loadings), std::move(rotated.factor_correlations),
          unrotated.converged && rotated.converged};
}

/// Assigns a row to each column so as to maximise the total |gain|. This is the Hungarian method,
/// which adds one row at a time along a shortest augmenting path.
std::vector<Index> best_assignment(View<const double> gain) {
  const Index k = gain.rows, unassigned = -1;
  std::vector<Index> row_of(k + 1, unassigned), previous(k + 1);  // Each path starts at column k.
  Vector row_potential(k), col_potential(k + 1);
  for (Index row = 0; row < k; ++row) {
    Vector distance(k + 1, HUGE_VAL);
    std::vector<bool> reached(k + 1);
    Index col = k;
    for (row_of[k] = row; row_of[col] != unassigned;) {
      reached[col] = true;
      const Index from = row_of[col];
      Index nearest = unassigned;
      for (Index j = 0; j < k; ++j) {
        if (reached[j]) continue;
        const double reduced = -std::abs(gain(from, j)) - row_potential[from] - col_potential[j];
        if (reduced < distance[j]) distance[j] = reduced, previous[j] = col;
        if (nearest == unassigned || distance[j] < distance[nearest]) nearest = j;
      }
      const double step = distance[nearest];
      for (Index j = 0; j <= k; ++j) {
        if (reached[j]) row_potential[row_of[j]] += step, col_potential[j] -= step;
        if (!reached[j]) distance[j] -= step;
      }
      col = nearest;
    }
    for (; col != k; col = previous[col]) row_of[col] = row_of[previous[col]];
  }
  row_of.pop_back();
  return row_of;
}

/// Returns the signed permutation P for which L·P is nearest to the reference, in least squares.
Matrix<double> alignment(View<const double> loadings, View<const double> reference) {
  const Matrix<double> products = multiply(loadings.transposed(), reference);
  const std::vector<Index> match = best_assignment(products.view());
  auto permutation = Matrix<double>::zeros(loadings.cols, loadings.cols);
  for (Index j = 0; j < loadings.cols; ++j)
    permutation(match[j], j) = products(match[j], j) < 0 ? -1 : 1;
  return permutation;
}

void write_aligned(const Refit& fit, View<const double> reference, double* out) {
  const Index p = reference.rows, k = reference.cols;
  if (fit.loadings.cols() != k) throw InputError("the recipe does not match the reference");
  const Matrix<double> permutation = alignment(fit.loadings.view(), reference);
  const View<const double> order = permutation.view();
  const View<double> loadings{out, p, k, 1, p}, phi{out + p * k + k, k, k, 1, k};
  copy(multiply(fit.loadings.view(), order).view(), loadings);
  copy(multiply(order.transposed(), multiply(fit.phi.view(), order).view()).view(), phi);
  const Matrix<double> explained = multiply(phi, multiply(loadings.transposed(), loadings).view());
  for (Index j = 0; j < k; ++j) out[p * k + j] = explained(j, j);
}

}  // namespace

Matrix<double> bootstrap(const Source& source, const Recipe& original_recipe,
                         View<const double> reference, const Draws& draws) {
  const Index p = source.cols(), k = reference.cols;
  check_shape(reference);
  if (reference.rows != p || !std::isfinite(inner_product(reference, reference)))
    throw InputError("the data does not have the result's columns");
  // The data is copied once, and once more by each thread.
  const Index replicate_size = p * k + k + k * k + k;
  const double copy_bytes = 8.0 * source.rows() * p;
  const double shared_bytes = copy_bytes + 8.0 * replicate_size * (1.0 + draws.count);
  require_memory(2 * copy_bytes, "take fewer rows", "the bootstrap's copies of the data");
  require_memory(shared_bytes + copy_bytes, "take fewer iterations or components", draws.count,
                 " replicates of ", p, " × ", k, " loadings");
  // A refit checks its own needs. They are at most a few square matrices, and the scores.
  const double order = std::min(source.rows(), p);
  const double refit_bytes = 8 * (4 * order * order + 2.0 * source.rows() * k);
  Draws fitting_draws = draws;
  fitting_draws.threads = threads_that_fit(draws.threads, shared_bytes, copy_bytes + refit_bytes);
  const SerialBlas serial;
  Preparation preparation{.center = {}, .scale = {}, .missing = original_recipe.missing};
  if (const auto* options = std::get_if<PcaOptions>(&original_recipe.fit))
    preparation.row_weights = options->preparation.row_weights;
  const PreparedData data = prepare(source, preparation, draws.threads);
  const Matrix<double> cells = raw_columns(data, false);
  const Index n = cells.rows();
  check_design({.rows = n, .cols = p, .cells = cells.view()}, true);

  Recipe recipe = original_recipe;
  if (!data.has_missing) recipe.missing = Missing::error;
  std::visit([](auto& options) { options.threads = 1; }, recipe.fit);
  if (recipe.rotation) recipe.rotation->threads = 1;
  Matrix<double> replicates(replicate_size, 1 + std::max<Index>(draws.count, 0));
  write_aligned(refit(DenseSource({cells.view()}), data.weights, recipe), reference,
                &replicates(0, 0));
  const auto write_errors = [&](View<const double> rows, const Vector& weights, double* out) {
    write_variance_errors(DenseSource({rows}), weights, recipe, {out, p, k, 1, p},
                          out + replicates.rows() - k);
  };
  write_errors(cells.view(), data.weights, &replicates(0, 0));

  for_each_draw(fitting_draws, 1e7 + n * p * (300.0 + std::min(n, p)), [&] {
    return [&, resample = Matrix<double>(n, p), drawn_rows = std::vector<std::uint32_t>(n),
            weights = data.weights](Index draw, Random& random) mutable {
      for (std::uint32_t& row : drawn_rows)
        row =
            random.below(static_cast<std::uint32_t>(n), static_cast<std::uint32_t>(random.bits()));
      for (Index j = 0; j < p; ++j)
        for (Index i = 0; i < n; ++i) resample(i, j) = cells(drawn_rows[i], j);
      for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = data.weights[drawn_rows[i]];
      double* out = &replicates(0, 1 + draw);
      std::fill_n(out, replicates.rows(), std::nan(""));
      try {
        const Refit replicate =
            refit(DenseSource({std::as_const(resample).view()}), weights, recipe);
        if (replicate.converged) write_aligned(replicate, reference, out);
        if (replicate.converged) write_errors(resample.view(), weights, out);
      } catch (const MemoryRefusal&) {
        throw;
      } catch (const InputError&) {  // The replicate stays NaN, as when a column became constant.
      }
    };
  });
  return replicates;
}

}  // namespace loadstone
