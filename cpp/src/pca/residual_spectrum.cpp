// The residual matrix is A·Aᵀ − B·Bᵀ, where B holds the fitted eigenvectors of A·Aᵀ times √λ.
// Subtracting before squaring keeps the digits of small eigenvalues beside huge ones.
#include "loadstone/residual_spectrum.hpp"

#include <cmath>

#include "data/memory.hpp"
#include "data/scan.hpp"
#include "data/storage_passes.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "parallel/parallel_for.hpp"
#include "passes/cloud_operator.hpp"
#include "passes/gram.hpp"
#include "passes/prepared_data.hpp"
#include "passes/projection.hpp"

namespace loadstone {
namespace {

/// A matrix up to this order is formed whole, in 32 MB.
constexpr Index largest_whole = 2048;
/// A tile of this order takes enough arithmetic to hide the reading of its blocks.
constexpr Index tile_order = 1024, points_per_block = 512;

struct Moments {
  double trace = 0, squares = 0;

  void operator+=(Moments other) { trace += other.trace, squares += other.squares; }
};

/// Subtracts B·Bᵀ from a part of A·Aᵀ, and sums what lies on and below the diagonal. An entry
/// below it also stands for its mirror image.
Moments residual_moments(View<double> part, Range rows, Range cols, View<const double> b) {
  multiply_subtract(b.row_block(rows), b.row_block(cols).transposed(), part);
  Moments moments;
  for (Index j = 0; j < part.cols; ++j) {
    const Index diagonal = cols.begin + j - rows.begin;
    double below = 0;
    for (Index i = std::max<Index>(diagonal + 1, 0); i < part.rows; ++i)
      below += part(i, j) * part(i, j);
    const double entry = diagonal >= 0 ? part(diagonal, j) : 0;
    moments += {entry, entry * entry + 2 * below};
  }
  return moments;
}

/// Forms the lower triangle in tiles, from dense blocks. The tiles' sums are added in order, so the
/// number of threads does not change the result.
Moments by_tiles(const Cloud& cloud, View<const double> b, int threads) {
  const Range all{0, cloud.dimension()};
  std::vector<std::pair<Range, Range>> tiles;
  for_each_piece(all, tile_order, [&](Range cols) {
    for_each_piece({cols.begin, all.end}, tile_order,
                   [&](Range rows) { tiles.emplace_back(rows, cols); });
  });
  std::vector<Moments> sums(tiles.size());
  const int workers = workers_for(cloud.cells() * all.end, std::ssize(tiles), threads);
  parallel_for(workers, [&](int worker) {
    Cloud::Reader<double> left(cloud), right(cloud);
    Matrix<double> tile;
    for (Index t = worker; t < std::ssize(tiles); t += workers) {
      const Range rows = tiles[t].first, cols = tiles[t].second;
      tile.reshape(rows.size(), cols.size());
      set_zero(tile.view());
      for_each_piece({0, cloud.count()}, points_per_block, [&](Range points) {
        const View<const double> a = left.read(rows, points);
        if (rows.begin == cols.begin)
          add_outer_square(a, tile.view());
        else
          multiply_add(a, right.read(cols, points).transposed(), tile.view());
      });
      sums[t] = residual_moments(tile.view(), rows, cols, b);
    }
  });
  Moments total;
  for (Moments sum : sums) total += sum;
  return total;
}

/// Forms `width` columns at a time, as the products of A·Aᵀ with unit vectors.
Moments by_products(CloudOperator<double>& product, Index width, View<const double> b) {
  const Range all{0, product.size()};
  Matrix<double> units, strip;
  Moments total;
  for_each_piece(all, width, [&](Range cols) {
    units.reshape(all.end, cols.size());
    strip.reshape(all.end, cols.size());
    set_zero(units.view());
    for (Index j = 0; j < cols.size(); ++j) units(cols.begin + j, j) = 1;
    product.apply(units.view(), strip.view());
    total += residual_moments(strip.view(), all, cols, b);
  });
  return total;
}

Moments moments_of(const Cloud& cloud, View<const double> b, int threads) {
  const Index m = cloud.dimension();
  if (m <= largest_whole)
    return residual_moments(gram<double>(cloud, threads).view(), {0, m}, {0, m}, b);
  if (const StoragePasses* passes = cloud.source().storage_passes()) {
    // Sparse data is quicker in its own products, and data on disk is best read in few passes.
    CloudOperator<double> product(cloud, threads);
    const bool on_disk = passes->columns_are_costly();
    const Index width = on_disk ? std::max<Index>(largest_whole * largest_whole / m, 32) : 32;
    if (on_disk || product.cost(width) < cloud.cells() * width)
      return by_products(product, width, b);
  }
  return by_tiles(cloud, b, threads);
}

}  // namespace

ResidualSpectrum residual_spectrum(const Source& source, const Preparation& preparation,
                                   View<const double> eigenvectors, int threads) {
  const Index p = source.cols(), k = eigenvectors.cols;
  if (eigenvectors.rows != p || k < 1)
    throw InputError("the eigenvectors must have a row for each column of the data");
  if (preparation.missing == Missing::iterative)
    throw InputError("this cannot impute missing cells iteratively");
  require_memory(8.0 * k * (source.rows() + 2 * p), "ask for fewer components", k, " components");
  const SerialBlas serial;
  const PreparedData data = prepare(source, preparation, threads);
  data.refuse_pairwise(preparation.missing);

  const Cloud rows = data.cloud(Points::rows);
  const Matrix<double> axes = arranged_axes<double>(eigenvectors, rows.points_are_contiguous());
  Matrix<double> scores(rows.count(), k);
  project<double>(rows, axes.view(), scores.view(), nullptr, threads);
  const double per_variance = data.divisor / (data.unit * data.unit);
  ResidualSpectrum result;
  Vector norms(k);
  for (Index j = 0; j < k; ++j) {
    const View<const double> column = scores.view().col_block({j, j + 1});
    const double squares = inner_product(column, column);
    norms[j] = std::sqrt(squares);
    result.variances.push_back(squares / per_variance);
  }

  const bool is_wide = rows.count() < p;
  Matrix<double> b = is_wide ? std::move(scores) : Matrix<double>::copy_of(eigenvectors);
  if (!is_wide) scale_columns(b.view(), norms);
  const Moments moments =
      moments_of(data.cloud(is_wide ? Points::columns : Points::rows), b.view(), threads);
  result.sum = moments.trace / per_variance;
  result.norm = std::sqrt(moments.squares) / per_variance;
  return result;
}

}  // namespace loadstone
