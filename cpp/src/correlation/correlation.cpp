// Every method starts from Pearson's correlations, of the values, their ranks or their level
// numbers, and then replaces the entries that need more.
#include "loadstone/correlation.hpp"

#include <functional>
#include <numeric>

#include "correlation/attenuation.hpp"
#include "correlation/normal.hpp"
#include "correlation/pearson.hpp"
#include "correlation/polychoric.hpp"
#include "correlation/spearman.hpp"
#include "correlation/thin_pairs.hpp"
#include "data/checks.hpp"
#include "data/memory.hpp"
#include "linalg/blas_threads.hpp"

namespace loadstone {
namespace {

/// Puts each level's score in place of its value.
void recode(const Levels& levels, Vector scores, View<double> columns, Index j) {
  scores.push_back(std::nan(""));
  for (Index i = 0; i < columns.rows; ++i) columns(i, j) = scores[levels.codes[i]];
}

void pearson_of(const Matrix<double>& columns, int threads, Correlation& result) {
  const DenseSource source({columns.view()});
  pearson(prepare_for_correlations(source, Missing::pairwise, threads), true, threads, result);
}

bool has_correlation(const Correlation& result, Index i, Index j) {
  return result.pair_counts.rows() == 0 || result.pair_counts(i, j) > 0;
}

void spearman(Matrix<double>& columns, const std::vector<Levels>& levels, int threads,
              Correlation& result) {
  for (Index j = 0; j < columns.cols(); ++j) {
    Vector ranks = levels[j].counts;
    counts_to_ranks(ranks);
    recode(levels[j], std::move(ranks), columns.view(), j);
  }
  pearson_of(columns, threads, result);
  if (result.pair_counts.rows() == 0) return;
  for_each_pair(
      columns.cols(), 400.0 * columns.rows(), threads,
      [&, rerank = PairwiseSpearman()](Index i, Index j) mutable {
        if ((!levels[i].complete() || !levels[j].complete()) && has_correlation(result, i, j))
          result.matrix(i, j) = rerank(levels[i], levels[j]);
      });
}

/// Says whether a variable has few levels, and these are integers or recur. The second condition
/// excludes a continuous variable that has few values only because the sample is small.
bool is_ordinal(const Levels& levels, Index max_levels) {
  const auto is_whole = [](double value) { return value == std::round(value); };
  return levels.size() <= max_levels &&
         (2 * levels.size() <= levels.observed ||
          std::all_of(levels.values.begin(), levels.values.end(), is_whole));
}

/// Olsson, Drasgow and Dorans (1982): a polyserial correlation is Pearson's, with the item's level
/// numbers, times their standard deviation over Σ φ(threshold).
double polyserial_factor(const Levels& item, const Vector& thresholds) {
  double mean = 0, squares = 0, densities = 0;
  for (Index level = 0; level < item.size(); ++level) {
    mean += item.counts[level] * level / item.observed;
    squares += item.counts[level] * level * level / item.observed;
  }
  for (double threshold : thresholds) densities += normal_density(threshold);
  return std::sqrt(squares - mean * mean) / densities;
}

void latent(Matrix<double>& columns, const std::vector<Levels>& levels, bool mixed,
            EmptyCells empty_cells, int threads, Correlation& result) {
  const Index p = columns.cols(), max_levels = mixed ? 12 : 20;
  const auto ordinal = [&](Index j) { return is_ordinal(levels[j], max_levels); };
  if (!mixed)
    refuse_columns(
        p,
        message("polychoric correlations need ordinal items of at most ", max_levels,
                " levels (the method \"mixed\" takes both kinds), but the values are continuous"),
        std::not_fn(ordinal));
  std::vector<Vector>& thresholds = result.thresholds;
  thresholds.resize(p);
  Vector polyserial_factors(p, 1.0);
  for (Index j : indices_where(p, ordinal)) {
    thresholds[j] = thresholds_of(levels[j]);
    polyserial_factors[j] = polyserial_factor(levels[j], thresholds[j]);
    Vector level_numbers(levels[j].size());
    std::iota(level_numbers.begin(), level_numbers.end(), 0.0);
    recode(levels[j], std::move(level_numbers), columns.view(), j);
  }
  pearson_of(columns, threads, result);
  std::vector<char> sparse(p * p);
  for_each_pair(p, 100.0 * columns.rows() + 1e6, threads,
                [&, polychoric = Polychoric(empty_cells)](Index i, Index j) mutable {
                  if (!has_correlation(result, i, j)) return;
                  double& r = result.matrix(i, j);
                  const int ordinal_count = !thresholds[i].empty() + !thresholds[j].empty();
                  if (ordinal_count == 2) {
                    r = polychoric(levels[i], thresholds[i], levels[j], thresholds[j]);
                    sparse[j * p + i] = polychoric.was_sparse();
                  }
                  if (ordinal_count == 1)
                    r = std::clamp(r * polyserial_factors[i] * polyserial_factors[j],
                                   -largest_latent_correlation, largest_latent_correlation);
                });
  for (Index at = 0; at < p * p; ++at)
    if (sparse[at]) result.sparse_pairs.insert(result.sparse_pairs.end(), {at / p, at % p});
}

void complete_thin_pairs(int threads, Correlation& result) {
  const View<const double> counts = result.pair_counts.view();
  check_pair_counts(counts, counts.rows);
  Matrix<double> blended = blend_thin_pairs(result.matrix.view(), counts, threads);
  if (blended.rows() == 0) return;
  result.unblended = std::exchange(result.matrix, std::move(blended));
  for (Index j = 0; j < counts.cols; ++j)
    for (Index i = 0; i < counts.rows; ++i)
      if (counts(i, j) == 0) result.unblended(i, j) = result.matrix(i, j);
}

}  // namespace

Correlation correlation(const Source& source, CorrelationMethod method, Missing missing,
                        int threads, EmptyCells empty_cells, bool for_scores) {
  if (is_latent(method) && missing == Missing::mean)
    throw InputError("a mean is not a level of an ordinal item; delete pairwise or listwise");
  require_matrices(source.cols(), method == CorrelationMethod::pearson ? 1 : 3 + for_scores);
  if (method != CorrelationMethod::pearson)
    require_memory(16.0 * source.rows() * source.cols(), "take Pearson's",
                   "the ranks behind these correlations");
  const SerialBlas serial;
  PreparedData data = prepare_for_correlations(source, missing, threads);
  // Pairwise deletion keeps a count and three sums for each pair.
  if (missing == Missing::pairwise && data.has_missing) require_matrices(source.cols(), 5);
  Correlation result;
  result.has_missing = data.has_missing;
  if (method == CorrelationMethod::pearson) {
    pearson(data, missing == Missing::pairwise, threads, result);
  } else {
    Matrix<double> columns = raw_columns(data, missing == Missing::mean);
    const std::vector<Levels> levels = levels_of_columns(columns.view(), threads);
    if (is_latent(method))
      latent(columns, levels, method == CorrelationMethod::mixed, empty_cells, threads, result);
    else
      spearman(columns, levels, threads, result);
    mirror_lower_triangle(result.matrix.view());
    if (for_scores) {
      Correlation of_values;
      pearson(data, missing == Missing::pairwise, threads, of_values);
      if (of_values.pair_counts.rows() > 0) complete_thin_pairs(threads, of_values);
      result.pearson = std::move(of_values.matrix);
      result.attenuation = attenuations(levels, result.thresholds);
    }
  }
  if (result.pair_counts.rows() > 0) complete_thin_pairs(threads, result);
  result.rows_used = data.source->rows();
  result.standardization = std::move(data.standardization);
  return result;
}

}  // namespace loadstone
