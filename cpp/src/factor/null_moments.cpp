#include "factor/null_moments.hpp"

#include <cmath>

#include "data/memory.hpp"
#include "linalg/multiply.hpp"

namespace loadstone {
namespace {

/// The rows are read in chunks, summed in groups for the mean, and those in bins for the variance.
struct Pooling {
  Index lanes, bins, chunk_rows, group_size;

  Pooling(Index n, Index p) {
    // The variance's relative error is about 2/bins, and each bin takes a p × p matrix.
    const Index affordable = std::clamp<Index>((1 << 22) / (p * p), 8, 128);
    lanes = std::min<Index>(affordable / 2, 16);
    bins = affordable / lanes * lanes;
    // Each row is its own group unless the mean's relative error, √(2/(dof·groups)), stays at 0.1%.
    const Index groups = std::max<Index>(4'000'000 / (p * p), 256);
    chunk_rows = std::max<Index>({(1 << 21) / p, 2 * p, bins});
    group_size = std::min((n + groups - 1) / groups, chunk_rows / bins);
  }
};

/// A set of bins holds the signed sum of the influences in each, the sum of their signs, and their
/// number.
struct Bins {
  MatrixBatch sums;
  Vector signs, rows;
  double discrepancy = 0;  ///< Σ ½‖E‖²/(1 − leverage)² over the groups
};

/// Returns twice the mean of u_ij² over the pairs of rows that are in different bins.
double variance_from(std::vector<Bins>& sets, Index n) {
  const Index lanes = sets[0].sums.lanes(), p = sets[0].sums.order();
  const Index bins = lanes * std::ssize(sets);
  auto products = Matrix<double>::zeros(bins, bins);
  Matrix<double> columns;
  for (Index l = 0; l + 1 < p; ++l) {  // E's diagonal is zero, so u sums over its lower triangle.
    const View<double> below = columns.reshape(bins, p - 1 - l);
    for (Index set = 0; set < std::ssize(sets); ++set)
      copy(sets[set].sums.flat().col_block({l * p + l + 1, l * p + p}),
           below.row_block({set * lanes, set * lanes + lanes}));
    add_outer_square<double>(below, products.view());
  }
  double squares = 0, pairs = static_cast<double>(n) * n;
  for (Index b = 0; b < bins; ++b) {
    pairs -= std::pow(sets[b / lanes].rows[b % lanes], 2);
    for (Index c = b + 1; c < bins; ++c) squares += 2 * products(c, b) * products(c, b);
  }
  return 2 * squares / pairs;
}

}  // namespace

NullMoments null_moments(RowInfluence& influence, Index n, const ResidualProjection& projection,
                         View<const double> residuals, int threads) {
  const Index p = residuals.rows;
  const Pooling pooling(n, p);
  const Index lanes = pooling.lanes, count = pooling.bins / lanes;
  const Index batch_rows = lanes * pooling.group_size;
  const int workers = workers_for(30.0 * n * p * p, count, threads);
  require_matrices(p, static_cast<int>(pooling.bins + 3 * lanes * workers + 8));
  std::vector<Bins> sets;
  for (Index set = 0; set < count; ++set)
    sets.push_back({MatrixBatch(lanes, p), Vector(lanes), Vector(lanes)});

  Random random(0);
  for_each_piece({0, n}, pooling.chunk_rows, [&](Range chunk) {
    influence.load(chunk, projection.score_weights(), random);
    // A set takes every count-th batch, so the number of workers changes no sum.
    parallel_for(workers, [&](int worker) {
      RowInfluence::Reader reader(influence);
      ResidualProjection::Workspace workspace(projection);
      MatrixBatch batch(lanes, p);
      for (Index set = worker; set < count; set += workers) {
        Bins& bins = sets[set];
        for (Index first = set * batch_rows; first < chunk.size(); first += count * batch_rows) {
          const auto tallies = reader.sum_groups(first, pooling.group_size, batch);
          const double* __restrict from = batch.flat().data;
          double* __restrict to = bins.sums.flat().data;
          for (Index l = 0; l < p; ++l)  // Only the lower triangle is summed.
            for (Index i = lanes * (l * p + l + 1); i < lanes * (l * p + p); ++i) to[i] += from[i];
          const Vector discrepancies = workspace.discrepancies(batch);
          for (Index i = 0; i < lanes && tallies[i].rows > 0; ++i) {
            bins.rows[i] += tallies[i].rows, bins.signs[i] += tallies[i].signs;
            bins.discrepancy += discrepancies[i] * tallies[i].inflation / tallies[i].rows;
          }
        }
        if (chunk.end < n) continue;
        for (Index l = 0; l < p; ++l)
          for (Index j = l + 1; j < p; ++j)
            for (Index i = 0; i < lanes; ++i)
              bins.sums(l, j)[i] = bins.sums(j, l)[i] -= bins.signs[i] * residuals(j, l);
        workspace.project(bins.sums);
      }
    });
  });
  double total = 0;
  for (const Bins& bins : sets) total += bins.discrepancy;
  const double fitted = projection.score_weights().cols + 1.0;
  return {total / n * (1 - fitted / n), variance_from(sets, n)};
}

}  // namespace loadstone
