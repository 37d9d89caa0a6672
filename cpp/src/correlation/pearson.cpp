#include "correlation/pearson.hpp"

#include <cmath>

#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/gram.hpp"

namespace loadstone {
namespace {

/// Of each variable's observed cells, stacked: their count, their sum, and their sum of squares.
/// Column j covers the rows in which variable j is missing, and the last column all rows.
Matrix<double> sums_where_missing(const Cloud& cloud, int threads) {
  const Index p = cloud.dimension();
  auto sums = Matrix<double>::zeros(3 * p, p + 1);
  const int workers = workers_for(gram_cost<double>(cloud), p / 32, threads);
  parallel_for(workers, [&](int worker) {
    const Range own = share(p + 1, worker, workers);
    Cloud::Reader<double> reader(cloud);
    Vector terms(3 * p);
    for_each_piece({0, cloud.count()}, 128, [&](Range piece) {
      const View<const double> a = reader.read({0, p}, piece, Order::column_major);
      for (Index row = 0; row < a.cols; ++row) {
        const double* z = &a(0, row);
        for (Index i = 0; i < p; ++i) {
          terms[i] = std::isnan(z[i]) ? 0 : 1;
          terms[p + i] = std::isnan(z[i]) ? 0 : z[i];
          terms[2 * p + i] = terms[p + i] * terms[p + i];
        }
        for (Index j = own.begin; j < own.end; ++j) {
          if (j < p && !std::isnan(z[j])) continue;
          double* column = &sums(0, j);
          for (Index i = 0; i < 3 * p; ++i) column[i] += terms[i];
        }
      }
    });
  });
  return sums;
}

/// Turns sums of products, in which missing cells count as zero, into each pair's own correlation.
void delete_pairwise(const PreparedData& data, int threads, Correlation& result) {
  const Index p = data.source->cols();
  const Cloud with_gaps(*data.source, data.standardization, false, 1 / data.unit, Points::rows);
  const Matrix<double> sums = sums_where_missing(with_gaps, threads);
  // Of variable i, over the rows in which j is observed too.
  const auto shared = [&](int power, Index i, Index j) {
    return sums(power * p + i, p) - sums(power * p + i, j);
  };
  result.pair_counts = Matrix<double>(p, p);
  for (Index j = 0; j < p; ++j) {
    for (Index i = j; i < p; ++i) {
      const double count = shared(0, i, j), sum_i = shared(1, i, j), sum_j = shared(1, j, i);
      const double squares_i = shared(2, i, j) - sum_i * sum_i / count;
      const double squares_j = shared(2, j, i) - sum_j * sum_j / count;
      require_pair(
          j, i, count,
          squares_i > 1e-12 * sums(2 * p + i, p) && squares_j > 1e-12 * sums(2 * p + j, p));
      result.matrix(i, j) =
          (result.matrix(i, j) - sum_i * sum_j / count) / std::sqrt(squares_i * squares_j);
      result.pair_counts(i, j) = count;
    }
  }
  mirror_lower_triangle(result.pair_counts.view());
}

}  // namespace

void require_pair(Index i, Index j, double count, bool both_vary) {
  if (count == 0) throw InputError("a pair of variables is never observed together", {i, j});
  if (!both_vary)
    throw InputError("one of a pair of variables is constant in the rows that have both", {i, j});
}

void pearson(const PreparedData& data, bool pairwise, int threads, Correlation& result) {
  result.matrix = gram<double>(data.cloud(Points::rows), threads);
  const View<double> r = result.matrix.view();
  const bool with_gaps = pairwise && data.has_missing;
  if (with_gaps) delete_pairwise(data, threads, result);
  const double factor = with_gaps ? 1 : data.unit * data.unit / data.divisor;
  for (Index j = 0; j < r.cols; ++j) {
    r(j, j) = 1;
    for (Index i = j + 1; i < r.rows; ++i) r(i, j) = std::clamp(factor * r(i, j), -1.0, 1.0);
  }
  mirror_lower_triangle(r);
}

}  // namespace loadstone
