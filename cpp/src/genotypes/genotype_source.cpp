// Genotypes as a source, with their own products and summaries. Other work reads dense blocks.
#include <cmath>

#include "data/storage_passes.hpp"
#include "genotypes/genotype_products.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

int code_of(const std::uint8_t* calls, Index sample) {
  return calls[sample >> 2] >> (sample & 3) * 2 & 3;
}

/// Summarises a variant from the total weight of each code.
ColumnSummary summary_of(Index observed, const std::array<double, 4>& weights,
                         const std::array<double, 4>& values) {
  if (observed == 0) return {};
  constexpr int called[] = {0, 2, 3};
  ColumnSummary column{.observed = observed};
  for (int code : called) column.weight += weights[code];
  for (int code : called) column.mean += weights[code] / column.weight * values[code];
  double squares = 0;
  for (int code : called) squares += weights[code] * std::pow(values[code] - column.mean, 2);
  column.norm = std::sqrt(squares);
  return column;
}

class GenotypeSource final : public Source, public StoragePasses {
 public:
  explicit GenotypeSource(GenotypeView view) : calls_(std::move(view)) {}

  Index rows() const override { return calls_.rows(); }
  Index cols() const override { return calls_.cols(); }
  Order order() const override { return Order::column_major; }
  bool single_precision() const override { return false; }
  double bytes() const override { return static_cast<double>(calls_.bytes_per_variant()) * cols(); }
  const StoragePasses* storage_passes() const override { return this; }

  Cells fetch(Range rows, Range cols, Buffer& scratch) const override {
    const View<double> block = scratch.aligned_matrix<double>(rows.size(), cols.size(), order());
    const Index* samples = calls_.view().samples.data() + rows.begin;
    for (Index j = 0; j < block.cols; ++j) {
      const std::array<double, 4> values = calls_.values_of(cols.begin + j);
      const std::uint8_t* calls = calls_.calls_of(cols.begin + j);
      double* column = &block(0, j);
      for (Index i = 0; i < block.rows; ++i) column[i] = values[code_of(calls, samples[i])];
    }
    return View<const double>(block);
  }

  std::vector<ColumnSummary> summarize(const Vector& weights, int threads) const override {
    std::vector<ColumnSummary> columns(cols());
    const double cost = (weights.empty() ? 3.0 : 100.0) * calls_.padded_samples();
    const int workers = workers_for(cost * cols(), cols(), threads);
    parallel_for(workers, [&](int worker) {
      const Range own = share(cols(), worker, workers);
      for (Index j = own.begin; j < own.end; ++j, check_interrupt_after(cost)) {
        const auto [missing, heterozygous, second] = calls_.count(j);
        const Index observed = rows() - missing;
        std::array<double, 4> totals{};
        if (weights.empty())
          totals = {1.0 * (observed - heterozygous - second), 0, 1.0 * heterozygous, 1.0 * second};
        for (Index i = 0; i < std::ssize(weights); ++i)
          totals[code_of(calls_.calls_of(j), calls_.view().samples[i])] += weights[i];
        columns[j] = summary_of(observed, totals, calls_.values_of(j));
      }
    });
    return columns;
  }

  std::unique_ptr<Source> choose_rows(const std::vector<Index>& kept) const override {
    GenotypeView view = calls_.view();
    view.samples.clear();
    for (Index row : kept) view.samples.push_back(calls_.view().samples[row]);
    return genotype_source(std::move(view));
  }

  bool project(const Cloud& cloud, View<const double> axes, View<double> coordinates,
               double* row_squares, int threads) const override {
    const bool of_rows = cloud.points() == Points::rows;
    (of_rows ? multiply_over_variants : multiply_over_samples)(calls_, cloud, axes, coordinates,
                                                               threads);
    if (row_squares) sum_row_squares(calls_, cloud, row_squares, threads);
    return true;
  }

  void apply(const Cloud& cloud, View<const double> x, View<double> y, bool,
             int threads) const override {
    if (cloud.points() == Points::columns) return multiply_both_ways(calls_, cloud, x, y, threads);
    Matrix<double> scores(rows(), x.cols);
    multiply_over_variants(calls_, cloud, x, scores.view(), threads);
    multiply_over_samples(calls_, cloud, scores.view(), y, threads);
  }

  std::optional<Matrix<double>> gram(const Cloud&, bool, int) const override { return {}; }

  double apply_cost(const Cloud&, Index vectors, double) const override {
    return 2 * genotype_product_cost(calls_, vectors);
  }
  double gram_cost(const Cloud& cloud, double dense) const override {
    return dense + 100 * cloud.cells();
  }
  Index vectors_per_product() const override { return kernels::genotypes().width; }

 private:
  PackedCalls calls_;
};

}  // namespace

std::unique_ptr<Source> genotype_source(GenotypeView genotypes) {
  return std::make_unique<GenotypeSource>(std::move(genotypes));
}

}  // namespace loadstone
