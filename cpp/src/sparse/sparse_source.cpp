// A sparse matrix as a source: its passes, their costs, and dense blocks for whatever has no pass.
#include <limits>
#include <mutex>
#include <numeric>

#include "data/own_passes.hpp"
#include "data/tallies.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"
#include "sparse/sparse_cloud.hpp"

namespace loadstone {
namespace {

class SparseSource final : public Source, public OwnPasses {
 public:
  SparseSource(const Compressed& matrix, bool single, LineStore owned = {})
      : matrix_(matrix), single_(single), owned_(std::move(owned)) {}

  Index rows() const override { return matrix_.view().rows; }
  Index cols() const override { return matrix_.view().cols; }
  Order order() const override { return matrix_.view().order; }
  bool single_precision() const override { return single_; }
  double bytes() const override { return 12.0 * matrix_.entries(); }
  const OwnPasses* own_passes() const override { return this; }

  Cells fetch(Range rows, Range cols, Buffer& scratch) const override {
    const View<double> block = scratch.aligned_matrix<double>(rows.size(), cols.size(), order());
    set_zero(block);
    const View<double> by_line = matrix_.by_row() ? block : block.transposed();
    LineStore store;
    const Lines lines =
        matrix_.by_row() ? matrix_.read(rows, cols, store) : matrix_.read(cols, rows, store);
    for (Index line = 0; line < lines.count; ++line)
      for (Index entry = lines.starts[line]; entry < lines.starts[line + 1]; ++entry)
        by_line(line, lines.indices[entry]) = lines.values[entry];
    return View<const double>(block);
  }

  std::vector<ColumnSummary> summarize(const Vector& weights, int threads) const override;
  std::unique_ptr<Source> choose_rows(const std::vector<Index>& kept) const override;

  bool project(const Cloud& cloud, View<const double> axes, View<double> coordinates,
               double* row_squares, int threads) const override {
    const SparseCloud sparse(matrix_, stored(Points::columns), cloud);
    if (sparse.cancels()) return false;
    sparse.project(axes, coordinates, threads);
    if (row_squares) sparse.row_squares(row_squares, threads);
    return true;
  }

  void apply(const Cloud& cloud, View<const double> x, View<double> y, bool,
             int threads) const override {
    SparseCloud(matrix_, stored(Points::columns), cloud).apply(x, y, threads);
  }

  std::optional<Matrix<double>> gram(const Cloud& cloud, bool, int threads) const override {
    if (!gram_pays(cloud)) return {};
    return SparseCloud(matrix_, stored(Points::columns), cloud)
        .gram(points_per_band(cloud), threads);
  }

  double apply_cost(const Cloud&, Index vectors, double) const override {
    return (16.0 * matrix_.entries() + 200.0 * (rows() + cols())) * vectors;
  }
  double gram_cost(const Cloud& cloud, double dense) const override {
    return gram_pays(cloud) ? sparse_gram_cost(cloud) : dense;
  }
  double gram_drift(const Cloud& cloud, double dense) const override {
    if (!gram_pays(cloud)) return dense;
    const auto& sizes = stored(cloud.points() == Points::rows ? Points::columns : Points::rows);
    const Index band = points_per_band(cloud);
    const double terms = std::min(band, *std::max_element(sizes.begin(), sizes.end()));
    return (terms + cloud.count() / band + 16) * cancellation() *
           std::numeric_limits<double>::epsilon() / 8;
  }

 private:
  /// The number of entries in each row, or in each column.
  const std::vector<Index>& stored(Points points) const;

  /// By how much a column's squares about zero can pass those about its mean: 1/(share of zeros).
  double cancellation() const {
    Index fullest = 0;
    for (Index count : stored(Points::columns))
      if (count < rows()) fullest = std::max(fullest, count);
    return static_cast<double>(rows()) / (rows() - fullest);
  }

  /// Few enough for the second cache, and for their sum not to drift.
  Index points_per_band(const Cloud& cloud) const {
    const double fitting = 1e6 * cloud.count() / (matrix_.entries() + 1.0);
    return static_cast<Index>(std::clamp(fitting, 256.0, 8192.0));
  }

  double sparse_gram_cost(const Cloud& cloud) const {
    double cost =
        20.0 * cloud.dimension() * cloud.dimension() * (2 + cloud.count() / points_per_band(cloud));
    for (Index size : stored(cloud.points())) cost += size * (25.0 * size + 1500);
    return cost;
  }

  bool gram_pays(const Cloud& cloud) const {
    return cancellation() <= 64 &&
           sparse_gram_cost(cloud) < cloud.cells() * (60 + cloud.dimension());
  }

  Compressed matrix_;
  bool single_;
  LineStore owned_;  // what `matrix_` points to, if that is a copy
  mutable std::once_flag counted_[2];
  mutable std::vector<Index> counts_[2];
};

const std::vector<Index>& SparseSource::stored(Points points) const {
  const bool of_lines = (points == Points::rows) == matrix_.by_row();
  std::vector<Index>& counts = counts_[of_lines];
  std::call_once(counted_[of_lines], [&] {
    counts.resize(of_lines ? matrix_.lines() : matrix_.length());
    if (of_lines)
      for (Index i = 0; i < matrix_.lines(); ++i)
        counts[i] = matrix_.start(i + 1) - matrix_.start(i);
    else
      for (Index i = 0, end = matrix_.entries(); i < end; ++i)
        ++counts[integer_at(matrix_.view().indices, i)];
  });
  return counts;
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
      for (Index line = 0; line < lines.count; ++line) {
        for (Index entry = lines.starts[line]; entry < lines.starts[line + 1]; ++entry) {
          Index i = batch.begin + line, j = lines.indices[entry];
          if (!by_row) std::swap(i, j);
          const double weight = weights.empty() ? 1 : weights[i];
          if (!weights.empty()) stored_weights[worker][j] += weight;
          if (!std::isnan(lines.values[entry])) tallies.add(j, lines.values[entry], 1, weight);
        }
      }
    });
  };
  const auto add_cells = [&](Tallies tallies) {
    tallies.add_in_parts(workers, add_entries);
    for (Index j = 0; Index count : stored(Points::columns)) {
      double weight = weights.empty() ? rows() - count : total_weight;
      for (const Vector& part : stored_weights) weight -= part[j];
      if (count < rows()) tallies.add(j, 0, rows() - count, std::max(weight, 0.0));
      ++j;
    }
  };
  std::vector<ColumnSummary> columns(cols());
  summarize_by(*this, {0, cols()}, Order::row_major, add_cells, columns.data());
  return columns;
}

std::unique_ptr<Source> SparseSource::choose_rows(const std::vector<Index>& kept) const {
  std::vector<std::int32_t> new_number(rows(), -1);
  for (std::size_t i = 0; i < kept.size(); ++i) new_number[kept[i]] = static_cast<std::int32_t>(i);
  const bool by_row = matrix_.by_row();
  LineStore copy, store;
  copy.indices.reserve(matrix_.entries());
  copy.values.reserve(matrix_.entries());
  for (Index line = 0; line < matrix_.lines(); ++line) {
    if (by_row && new_number[line] < 0) continue;
    const Lines one = matrix_.read({line, line + 1}, store);
    for (Index entry = 0; entry < one.starts[1]; ++entry) {
      const std::int32_t index = by_row ? one.indices[entry] : new_number[one.indices[entry]];
      if (index < 0) continue;
      copy.indices.push_back(index);
      copy.values.push_back(one.values[entry]);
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

std::unique_ptr<Source> sparse_source(const SparseView& matrix, std::optional<double> missing_value,
                                      int threads) {
  if (!is_canonical(matrix, threads))
    throw InputError("the sparse matrix needs sorted indices, without duplicates");
  if (matrix.cols == 0) throw InputError("the data has no columns");
  if (missing_value == 0.0)
    throw InputError("the zeros of a sparse matrix cannot stand for missing cells");
  return std::make_unique<SparseSource>(Compressed(matrix, missing_value),
                                        matrix.values.type == CellType::float32);
}

}  // namespace loadstone
