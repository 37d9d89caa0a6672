#include "correlation/pearson.hpp"

#include <cmath>

#include "correlation/exact_pairs.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/gram.hpp"

namespace loadstone {
namespace {

/// Column j of the result covers the rows in which variable j is missing. It stacks every
/// variable's count of observed values in those rows, then their sums, then their sums of squares.
Matrix<double> sums_where_missing(const Cloud& cloud, Vector& missing_counts, int threads) {
  const Index p = cloud.dimension();
  auto sums = Matrix<double>::zeros(3 * p, p);
  missing_counts.assign(p, 0);
  const int workers = workers_for(gram_cost<double>(cloud), p / 32, threads);
  const auto add_rows = [&](Range rows, int worker) {
    const Range variables = share(p, worker, workers);
    Cloud::Reader<double> reader(cloud);
    Vector terms(3 * p), squares;
    for_each_piece(rows, 128, [&](Range piece) {
      const View<const double> a = reader.read({0, p}, piece);
      squares.assign(a.cols, 0);  // A row's sum of squares is NaN if it has a missing value.
      kernels::cells(a).add_row_squares(a.row_block(variables).transposed(), squares.data());
      for (Index row = 0; row < a.cols; ++row) {
        if (!std::isnan(squares[row])) continue;
        for (Index i = 0; i < p; ++i) {
          const double z = a(i, row), value = std::isnan(z) ? 0 : z;
          terms[i] = !std::isnan(z), terms[p + i] = value, terms[2 * p + i] = value * value;
        }
        for (Index j = variables.begin; j < variables.end; ++j) {
          if (terms[j] == 1) continue;
          ++missing_counts[j];
          double* column = &sums(0, j);
          for (Index i = 0; i < 3 * p; ++i) column[i] += terms[i];
        }
      }
    });
  };
  // The rows go in passes of a fraction of a second, between which the host can interrupt.
  const Index height = 128 * (1 + 10'000'000 / (p * p));
  for_each_piece({0, cloud.count()}, height, [&](Range rows) {
    parallel_for(workers, [&](int worker) { add_rows(rows, worker); });
  });
  return sums;
}

/// Turns sums of products, in which missing values count as zero, into pairwise correlations.
void delete_pairwise(const PreparedData& data, int threads, Correlation& result) {
  const Index p = data.source->cols();
  const Cloud incomplete(*data.source, data.standardization, false, 1 / data.unit, Points::rows);
  Vector missing_counts;
  const Matrix<double> sums = sums_where_missing(incomplete, missing_counts, threads);
  auto totals = Matrix<double>::zeros(p, 3);  // The centred values sum to zero.
  for (Index i = 0; i < p; ++i)
    totals(i, 0) = incomplete.count() - missing_counts[i], totals(i, 2) = result.matrix(i, i);
  // Returns Σ z_i^power over the rows in which both i and j are observed.
  const auto pair_sum = [&](int power, Index i, Index j) {
    return totals(i, power) - sums(power * p + i, j);
  };
  result.pair_counts = Matrix<double>(p, p);
  const auto set = [&](Index i, Index j, double r, double count) {
    result.matrix(i, j) = std::isnan(r) ? 0 : r;
    result.pair_counts(i, j) = std::isnan(r) ? 0 : count;
  };
  std::vector<Pair> cancelled;
  for (Index j = 0; j < p; ++j) {
    for (Index i = j; i < p; ++i) {
      const double count = pair_sum(0, i, j), sum_i = pair_sum(1, i, j), sum_j = pair_sum(1, j, i);
      const double squares_i = pair_sum(2, i, j) - sum_i * sum_i / count;
      const double squares_j = pair_sum(2, j, i) - sum_j * sum_j / count;
      // The rounding error is relative to the totals, so this loses at most four digits.
      if (count < 2)
        set(i, j, std::nan(""), 0);
      else if (squares_i > 1e-4 * totals(i, 2) && squares_j > 1e-4 * totals(j, 2))
        set(i, j, (result.matrix(i, j) - sum_i * sum_j / count) / std::sqrt(squares_i * squares_j),
            count);
      else
        cancelled.push_back({i, j});
    }
  }
  const Vector exact = exact_correlations(incomplete, cancelled, threads);
  for (std::size_t at = 0; at < exact.size(); ++at) {
    const auto [i, j] = cancelled[at];
    set(i, j, exact[at], pair_sum(0, i, j));
  }
  mirror_lower_triangle(result.pair_counts.view());
}

}  // namespace

void pearson(const PreparedData& data, bool pairwise, int threads, Correlation& result) {
  result.matrix = gram<double>(data.cloud(Points::rows), threads);
  const View<double> r = result.matrix.view();
  const bool deletes = pairwise && data.has_missing;
  if (deletes) delete_pairwise(data, threads, result);
  const double factor = deletes ? 1 : data.unit * data.unit / data.divisor;
  for (Index j = 0; j < r.cols; ++j) {
    r(j, j) = 1;
    for (Index i = j + 1; i < r.rows; ++i) r(i, j) = std::clamp(factor * r(i, j), -1.0, 1.0);
  }
  mirror_lower_triangle(r);
}

}  // namespace loadstone
