// A sparse matrix as a source, with its own passes and their costs. Other work reads dense blocks.
#include <limits>
#include <mutex>
#include <numeric>

#include "data/storage_passes.hpp"
#include "data/tallies.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"
#include "sparse/sparse_cloud.hpp"
#include "sparse/sparse_design.hpp"

namespace loadstone {
namespace {

class SparseSource final : public Source, public StoragePasses {
 public:
  SparseSource(const Compressed& matrix, bool single, LineStore owned = {})
      : matrix_(matrix), single_(single), owned_(std::move(owned)) {}

  Index rows() const override { return matrix_.view().rows; }
  Index cols() const override { return matrix_.view().cols; }
  Order order() const override { return matrix_.view().order; }
  bool single_precision() const override { return single_; }
  double bytes() const override { return 12.0 * matrix_.entries(); }
  const StoragePasses* storage_passes() const override { return this; }

  Cells fetch(Range rows, Range cols, Buffer& scratch) const override {
    const View<double> block = scratch.aligned_matrix<double>(rows.size(), cols.size(), order());
    set_zero(block);
    const View<double> by_line = matrix_.by_row() ? block : block.transposed();
    LineStore store;
    std::vector<Index> cursors;
    if (!matrix_.by_row()) std::swap(rows, cols);
    const Lines lines = matrix_.read(rows, cols, store, cursors);
    for_each_entry(lines, [&](Index line, Index entry) {
      by_line(line, lines.indices[entry]) = lines.values[entry];
    });
    return View<const double>(block);
  }

  std::vector<ColumnSummary> summarize(const Vector& weights, int threads) const override;
  std::unique_ptr<Source> choose_rows(const std::vector<Index>& kept) const override;

  bool project(const Cloud& cloud, View<const double> axes, View<double> coordinates,
               double* row_squares, int threads) const override {
    const SparseCloud sparse(matrix_, column_sizes().counts, cloud);
    if (sparse.needs_dense_blocks()) return false;
    sparse.project(axes, coordinates, row_squares, threads);
    return true;
  }

  bool project_in_float(const Cloud& cloud, View<const double> axes, View<double> coordinates,
                        double* row_squares, int threads) const override {
    if (!SparseCloud::suits_float(matrix_, cloud)) return false;
    SparseCloud(matrix_, {}, cloud)
        .project_in_float(axes, coordinates, row_squares, windows_for(cloud, threads), threads);
    return true;
  }

  void apply(const Cloud& cloud, View<const double> x, View<double> y, bool single,
             int threads) const override {
    if (single && SparseCloud::suits_float(matrix_, cloud))
      SparseCloud(matrix_, {}, cloud).apply_in_float(x, y, windows_for(cloud, threads), threads);
    else
      SparseCloud(matrix_, column_sizes().counts, cloud).apply(x, y, threads);
  }

  std::optional<Matrix<double>> gram(const Cloud& cloud, bool, int threads) const override {
    if (!prefers_sparse_gram(cloud)) return {};
    return SparseCloud(matrix_, column_sizes().counts, cloud).gram(points_per_band(cloud), threads);
  }

  std::optional<Matrix<double>> design_sums(const Cloud& cloud, const DesignMatrix& design,
                                            std::span<const double> weights,
                                            int threads) const override {
    return sparse_design_sums(matrix_, column_sizes().counts, cloud, design, weights, threads);
  }
  std::optional<Vector> design_products(const Cloud& cloud, const DesignMatrix& design,
                                        View<const double> vectors, int threads) const override {
    return sparse_design_products(matrix_, column_sizes().counts, cloud, design, vectors, threads);
  }

  double apply_cost(const Cloud& cloud, Index vectors, double) const override {
    // The matrix is read twice unless its lines are the points.
    const double in_double = cloud.points_are_contiguous() ? 16 : 24;
    const double per_entry = SparseCloud::suits_float(matrix_, cloud) ? in_double / 2 : in_double;
    return (per_entry * matrix_.entries() + 200.0 * (rows() + cols())) * vectors;
  }
  double gram_cost(const Cloud& cloud, double dense) const override {
    return prefers_sparse_gram(cloud) ? sparse_gram_cost(cloud) : dense;
  }
  double gram_error_bound(const Cloud& cloud, double dense) const override {
    if (!prefers_sparse_gram(cloud)) return dense;
    const Index band = points_per_band(cloud);
    const double terms =
        cloud.points() == Points::rows ? std::min(band, column_sizes().largest) : band;
    return (terms + cloud.count() / band + 16) * cancellation() *
           std::numeric_limits<double>::epsilon() / 8;
  }

 private:
  /// Counts of the stored entries in the columns.
  struct Sizes {
    std::vector<Index> counts;
    Index largest = 0, largest_with_zeros = 0;
    double squares = 0;
  };
  const Sizes& column_sizes(int threads = 1) const;

  const Windows* windows_for(const Cloud& cloud, int threads) const {
    if (cloud.points_are_contiguous()) return nullptr;
    std::call_once(cut_, [&] { windows_.emplace(matrix_, threads); });
    return &*windows_;
  }

  /// Estimates the sum over the rows of their number of entries squared.
  double squared_row_sizes() const;

  /// Bounds a column's Σx²/Σ(x − mean)² by 1/(its fraction of zeros).
  double cancellation() const {
    return static_cast<double>(rows()) / (rows() - column_sizes().largest_with_zeros);
  }

  /// A band is small enough to fit the L2 cache, and to limit the rounding error of its sums.
  Index points_per_band(const Cloud& cloud) const {
    const double fit_in_cache = 1e6 * cloud.count() / (matrix_.entries() + 1.0);
    return static_cast<Index>(std::clamp(fit_in_cache, 256.0, 8192.0));
  }

  double sparse_gram_cost(const Cloud& cloud) const {
    const double bands = 2 + cloud.count() / points_per_band(cloud);
    const double pairs =
        cloud.points() == Points::rows ? squared_row_sizes() : column_sizes().squares;
    return 20 * bands * cloud.dimension() * cloud.dimension() + 25 * pairs +
           1000.0 * matrix_.entries() + 150.0 * cloud.count();
  }

  bool prefers_sparse_gram(const Cloud& cloud) const {
    return cancellation() <= 64 &&
           sparse_gram_cost(cloud) < cloud.cells() * (60 + cloud.dimension());
  }

  Compressed matrix_;
  bool single_;
  LineStore owned_;  // It holds the arrays of `matrix_`, if that is a copy.
  mutable std::once_flag counted_, cut_;
  mutable Sizes column_sizes_;
  mutable std::optional<Windows> windows_;
};

/// Counts the entries that have each index.
std::vector<Index> count_indices(const Compressed& matrix, int threads) {
  const Index entries = matrix.entries(), length = matrix.length();
  const int workers = workers_for(40.0 * entries, 1 + entries / (8 * length), threads);
  std::vector<std::vector<std::int32_t>> parts(workers);
  parallel_for(workers, [&](int worker) {
    parts[worker].resize(length);
    with_integers(matrix.view().indices, [&, counts = parts[worker].data()](const auto* indices) {
      visit_prefetching(share(entries, worker, workers), entries, indices, indices,
                        [&](Index entry) { ++counts[indices[entry]]; });
    });
  });
  std::vector<Index> counts(length);
  for (const auto& part : parts)
    for (Index j = 0; j < length; ++j) counts[j] += part[j];
  return counts;
}

const SparseSource::Sizes& SparseSource::column_sizes(int threads) const {
  std::call_once(counted_, [&] {
    std::vector<Index> counts(cols());
    if (matrix_.by_row())
      counts = count_indices(matrix_, threads);
    else
      for (Index j = 0; j < cols(); ++j) counts[j] = matrix_.start(j + 1) - matrix_.start(j);
    Sizes sizes;
    for (const Index n = rows(); Index size : counts) {
      sizes.largest = std::max(sizes.largest, size);
      sizes.largest_with_zeros = std::max(sizes.largest_with_zeros, size < n ? size : 0);
      sizes.squares += static_cast<double>(size * size);
    }
    column_sizes_ = std::move(sizes);
    column_sizes_.counts = std::move(counts);
  });
  return column_sizes_;
}

double SparseSource::squared_row_sizes() const {
  const double mean = static_cast<double>(matrix_.entries()) / rows();
  // Counting would take a pass. The factor 1.5 allows for rows of unequal sizes.
  if (!matrix_.by_row()) return rows() * mean * std::min<double>(1 + 1.5 * mean, cols());
  const Index step = 1 + rows() / 1000;
  double sum = 0;
  for (Index i = 0; i < rows(); i += step)
    sum += std::pow(matrix_.start(i + 1) - matrix_.start(i), 2) * step;
  return sum;
}

/// Tallies the entries of some rows of CSR, with weights and multipliers of 1, but does not count
/// them: it only subtracts the missing ones. Half the fields then take half the cache and stores.
void add_uncounted(const Compressed& matrix, Range rows, Tallies tallies) {
  using enum Tallies::Field;
  using Pair [[gnu::vector_size(16)]] = double;
  struct alignas(32) Totals {
    Pair sums{0, 0}, least{HUGE_VAL, HUGE_VAL};  // Σd and Σd²; the minima of x and of −x
  };
  std::vector<Totals> totals(tallies.rows);
  Vector shifts(tallies.rows);
  for (Index j = 0; j < tallies.rows; ++j) shifts[j] = tallies(j, shift);
  LineStore store;
  matrix.for_each_batch(rows, [&, all = totals.data(), origins = shifts.data()](Range batch) {
    const Lines lines = matrix.read(batch, store);
    const Index first = matrix.start(batch.begin), end = lines.starts[lines.count];
    const Index room = matrix.entries() - first;
    for_each_piece({0, end}, 16, [&](Range piece) {
      const Index ahead = first + std::min(piece.begin + end, room);  // This is in the next batch.
      __builtin_prefetch(matrix.view().indices.at(ahead));
      __builtin_prefetch(matrix.view().values.at(ahead));
      for (Index entry = piece.begin; entry < piece.end; ++entry) {
        const Index j = lines.indices[entry];
        const double x = lines.values[entry], d = x - origins[j];
        if (std::isnan(x)) [[unlikely]] {
          --tallies(j, count), --tallies(j, weight_sum);
          continue;
        }
        const Pair both{x, -x}, least = all[j].least;
        all[j].sums += Pair{d, d * d};
        all[j].least = both < least ? both : least;
      }
    });
  });
  for (Index j = 0; j < tallies.rows; ++j) {
    tallies(j, sum) += totals[j].sums[0], tallies(j, squares) += totals[j].sums[1];
    tallies(j, low) = std::min(tallies(j, low), totals[j].least[0]);
    tallies(j, high) = std::max(tallies(j, high), -totals[j].least[1]);
  }
}

std::vector<ColumnSummary> SparseSource::summarize(const Vector& weights, int threads) const {
  const bool by_row = matrix_.by_row();
  const int workers =
      workers_for(200.0 * matrix_.entries(), 1 + matrix_.entries() / (8 * cols()), threads);
  const double total_weight = std::reduce(weights.begin(), weights.end());
  std::vector<Vector> stored_weights(weights.empty() ? 0 : workers);
  const auto add_entries = [&](int worker, Tallies tallies) {
    LineStore store;
    if (!weights.empty()) stored_weights[worker].assign(cols(), 0);
    matrix_.for_each_batch(matrix_.share(worker, workers), [&](Range batch) {
      const Lines lines = matrix_.read(batch, store);
      for_each_entry(lines, [&](Index line, Index entry) {
        Index i = batch.begin + line, j = lines.indices[entry];
        if (!by_row) std::swap(i, j);
        const double weight = weights.empty() ? 1 : weights[i];
        if (!weights.empty()) stored_weights[worker][j] += weight;
        if (!std::isnan(lines.values[entry])) tallies.add(j, lines.values[entry], 1, weight);
      });
    });
  };
  const std::vector<Index>& counts = column_sizes(threads).counts;
  bool is_first_pass = true;
  const auto add_cells = [&](Tallies tallies) {
    // A column that is mostly zero is summed about zero, which is then never far from its mean.
    for (Index j = 0; j < cols() && is_first_pass; ++j)
      if (2 * counts[j] < rows()) tallies(j, Tallies::shift) = 0;
    if (std::exchange(is_first_pass, false) && by_row && weights.empty()) {
      tallies.add_in_parts(workers, [&](int worker, Tallies part) {
        add_uncounted(matrix_, matrix_.share(worker, workers), part);
      });
      for (Index j = 0; j < cols(); ++j)
        tallies(j, Tallies::count) += counts[j], tallies(j, Tallies::weight_sum) += counts[j];
    } else {
      tallies.add_in_parts(workers, add_entries);
    }
    for (Index j = 0; Index count : counts) {
      double weight = weights.empty() ? rows() - count : total_weight;
      for (const Vector& part : stored_weights) weight -= part[j];
      if (count < rows()) tallies.add(j, 0, rows() - count, std::max(weight, 0.0));
      ++j;
    }
  };
  std::vector<ColumnSummary> columns(cols());
  summarize_with(*this, {0, cols()}, Order::row_major, add_cells, columns.data());
  return columns;
}

std::unique_ptr<Source> SparseSource::choose_rows(const std::vector<Index>& kept) const {
  std::vector<std::int32_t> new_index(rows(), -1);
  for (std::size_t i = 0; i < kept.size(); ++i) new_index[kept[i]] = static_cast<std::int32_t>(i);
  const bool by_row = matrix_.by_row();
  LineStore copy, store;
  copy.indices.reserve(matrix_.entries());
  copy.values.reserve(matrix_.entries());
  for (Index line = 0; line < matrix_.lines(); ++line) {
    if (by_row && new_index[line] < 0) continue;
    const Lines entries = matrix_.read({line, line + 1}, store);
    for (Index entry = 0; entry < entries.starts[1]; ++entry) {
      const std::int32_t index =
          by_row ? entries.indices[entry] : new_index[entries.indices[entry]];
      if (index < 0) continue;
      copy.indices.push_back(index);
      copy.values.push_back(entries.values[entry]);
    }
    copy.starts.push_back(std::ssize(copy.values));
  }
  const SparseView view{std::ssize(kept),
                        cols(),
                        order(),
                        std::ssize(copy.values),
                        {copy.values.data(), CellType::float64},
                        {copy.indices.data(), CellType::int32},
                        {copy.starts.data(), cell_type_of<Index>()}};
  return std::make_unique<SparseSource>(Compressed(view, {}), single_, std::move(copy));
}

}  // namespace

std::unique_ptr<Source> sparse_source(const SparseView& matrix, MissingCodes codes, int threads) {
  if (!is_canonical(matrix, threads))
    throw InputError("the sparse matrix needs sorted indices, without duplicates");
  if (matrix.cols == 0) throw InputError("the data has no columns");
  if (std::ranges::count(codes, 0.0) > 0)
    throw InputError("the zeros of a sparse matrix cannot stand for missing cells");
  return std::make_unique<SparseSource>(Compressed(matrix, std::move(codes)),
                                        matrix.values.type == CellType::float32);
}

}  // namespace loadstone
