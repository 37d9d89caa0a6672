// The bootstrap: resample the rows, follow the result's own recipe, and align.
#include <cmath>

#include "correlation/levels.hpp"
#include "data/checks.hpp"
#include "data/memory.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "loadstone/solution.hpp"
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

/// For each column, the row that gives the greatest total of |gain|: the Hungarian method, which
/// adds one row at a time along a shortest augmenting path.
std::vector<Index> best_assignment(View<const double> gain) {
  const Index k = gain.rows, free = -1;
  std::vector<Index> row_of(k + 1, free), previous(k + 1);  // column k is where each path starts
  Vector row_price(k), col_price(k + 1);
  for (Index row = 0; row < k; ++row) {
    Vector distance(k + 1, HUGE_VAL);
    std::vector<bool> reached(k + 1);
    Index col = k;
    for (row_of[k] = row; row_of[col] != free;) {
      reached[col] = true;
      const Index from = row_of[col];
      Index nearest = free;
      for (Index j = 0; j < k; ++j) {
        if (reached[j]) continue;
        const double reduced = -std::abs(gain(from, j)) - row_price[from] - col_price[j];
        if (reduced < distance[j]) distance[j] = reduced, previous[j] = col;
        if (nearest == free || distance[j] < distance[nearest]) nearest = j;
      }
      const double step = distance[nearest];
      for (Index j = 0; j <= k; ++j) {
        if (reached[j]) row_price[row_of[j]] += step, col_price[j] -= step;
        if (!reached[j]) distance[j] -= step;
      }
      col = nearest;
    }
    for (; col != k; col = previous[col]) row_of[col] = row_of[previous[col]];
  }
  row_of.pop_back();
  return row_of;
}

/// The signed permutation P for which L·P is nearest to the reference, in least squares.
Matrix<double> alignment(View<const double> loadings, View<const double> reference) {
  const Matrix<double> products = multiply(loadings.transposed(), reference);
  const std::vector<Index> match = best_assignment(products.view());
  auto permutation = Matrix<double>::zeros(loadings.cols, loadings.cols);
  for (Index j = 0; j < loadings.cols; ++j)
    permutation(match[j], j) = products(match[j], j) < 0 ? -1 : 1;
  return permutation;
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
