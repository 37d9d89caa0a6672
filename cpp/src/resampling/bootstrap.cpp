// The bootstrap: resample the rows, follow the result's own recipe, and align.
#include <cmath>

#include "correlation/levels.hpp"
#include "data/checks.hpp"
#include "data/memory.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "loadstone/solution.hpp"
#include "resampling/alignment.hpp"
#include "resampling/engine.hpp"
#include "resampling/simulated_data.hpp"

namespace loadstone {
namespace {

struct Refit {
  Matrix<double> loadings, phi;
  bool converged = true;
};

Refit refit(const Source& rows, const Vector& weights, const Recipe& recipe) {
  Refit found;
  if (const auto* options = std::get_if<PcaOptions>(&recipe.fit)) {
    PcaOptions settings = *options;
    settings.preparation.row_weights = weights;
    settings.preparation.missing = recipe.missing;
    settings.correlation = recipe.method;
    settings.scores = false;
    Pca fit = pca(rows, settings);
    for (double& value : fit.eigenvalues) value = std::sqrt(std::max(value, 0.0));
    scale_columns(fit.eigenvectors.view(), fit.eigenvalues);
    found.loadings = std::move(fit.eigenvectors);
  } else {
    const SolutionOptions unrotated{.extraction = std::get<FactorOptions>(recipe.fit),
                                    .rotation = {},
                                    .scores = {},
                                    .correlation = recipe.method,
                                    .missing = recipe.missing};
    Factors fit = fa(rows, unrotated).unrotated;
    found = {std::move(fit.loadings), {}, fit.converged};
  }
  found.phi = identity(found.loadings.cols());
  if (!recipe.rotation) return found;
  Rotation rotated = rotate(found.loadings.view(), *recipe.rotation);
  return {std::move(rotated.loadings), std::move(rotated.factor_correlations),
          found.converged && rotated.converged};
}

void write_aligned(const Refit& found, View<const double> reference, double* out) {
  const Index p = reference.rows, k = reference.cols;
  if (found.loadings.cols() != k) throw InputError("the recipe does not match the reference");
  const Matrix<double> order = alignment(found.loadings.view(), reference);
  const View<double> loadings{out, p, k, 1, p}, phi{out + p * k + k, k, k, 1, k};
  copy(multiply(found.loadings.view(), order.view()).view(), loadings);
  copy(multiply(order.view().transposed(), multiply(found.phi.view(), order.view()).view()).view(),
       phi);
  const Matrix<double> explained = multiply(phi, multiply(loadings.transposed(), loadings).view());
  for (Index j = 0; j < k; ++j) out[p * k + j] = explained(j, j);
}

}  // namespace

Matrix<double> bootstrap(const Source& source, const Recipe& given, View<const double> reference,
                         const Draws& draws) {
  const Index p = source.cols(), k = reference.cols;
  check_shape(reference);
  if (reference.rows != p || !std::isfinite(inner_product(reference, reference)))
    throw InputError("the data does not have the result's columns");
  require_memory(16.0 * source.rows() * p, "take fewer rows", "the bootstrap's copies of the data");
  const SerialBlas serial;
  Preparation reading{.center = {}, .scale = {}, .missing = given.missing};
  if (const auto* options = std::get_if<PcaOptions>(&given.fit))
    reading.row_weights = options->preparation.row_weights;
  const PreparedData data = prepare(source, reading, draws.threads);
  const Matrix<double> cells = raw_columns(data, false);
  const Index n = cells.rows();
  check({.rows = n, .cols = p, .cells = cells.view()}, true);

  Recipe recipe = given;
  if (!data.has_missing) recipe.missing = Missing::error;
  std::visit([](auto& options) { options.threads = 1; }, recipe.fit);
  if (recipe.rotation) recipe.rotation->threads = 1;
  Matrix<double> found(p * k + k + k * k, 1 + std::max<Index>(draws.count, 0));
  write_aligned(refit(DenseSource({cells.view()}), data.weights, recipe), reference, &found(0, 0));

  for_each_draw(draws, 1e7 + n * p * (300.0 + std::min(n, p)), [&] {
    return [&, resample = Matrix<double>(n, p), picks = std::vector<std::uint32_t>(n),
            weights = data.weights](Index draw, Random& random) mutable {
      for (std::uint32_t& pick : picks)
        pick =
            random.below(static_cast<std::uint32_t>(n), static_cast<std::uint32_t>(random.bits()));
      for (Index j = 0; j < p; ++j)
        for (Index i = 0; i < n; ++i) resample(i, j) = cells(picks[i], j);
      for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = data.weights[picks[i]];
      double* out = &found(0, 1 + draw);
      std::fill_n(out, found.rows(), std::nan(""));
      try {
        const Refit replicate =
            refit(DenseSource({std::as_const(resample).view()}), weights, recipe);
        if (replicate.converged) write_aligned(replicate, reference, out);
      } catch (const InputError&) {  // such as a column that the resample made constant
      }
    };
  });
  return found;
}

}  // namespace loadstone
