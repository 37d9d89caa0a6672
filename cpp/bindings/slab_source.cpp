// A source whose data lies in large slabs, on a disk or a cluster. It hands each pass to Python's
// `Slabs`, which calls the functions of slabs.cpp on every slab and merges their results.
#include "data/storage_passes.hpp"
#include "slabs.hpp"

namespace loadstone::python {
namespace {

using Gil = py::gil_scoped_acquire;

/// Copies Python's answer, after checking its shape.
void receive(const py::object& answer, View<double> to) {
  const auto array = answer.cast<Aligned<double>>();
  const View<const double> from = panel_of(array).as<double>();
  if (from.rows != to.rows || from.cols != to.cols)
    throw py::value_error("a pass gave the wrong shape");
  copy(from, to);
}

CloudSettings settings_of(const Cloud& cloud) {
  const std::span<const double> row_factors = cloud.row_factors();
  return {cloud.standardization(), Vector(row_factors.begin(), row_factors.end()),
          cloud.fills_missing(), cloud.factor(), cloud.points() == Points::rows};
}

class SlabSource final : public Source, public StoragePasses {
 public:
  explicit SlabSource(py::object slabs) : slabs_(std::move(slabs)) {
    std::tie(rows_, cols_) = slabs_.attr("shape").cast<std::pair<Index, Index>>();
    by_row_ = slabs_.attr("axis").cast<int>() == 0;
    single_ = slabs_.attr("single").cast<bool>();
    columns_are_costly_ = slabs_.attr("columns_are_costly").cast<bool>();
  }
  ~SlabSource() override {
    const Gil gil;
    slabs_ = py::object();
  }

  Index rows() const override { return rows_; }
  Index cols() const override { return cols_; }
  Order order() const override { return by_row_ ? Order::row_major : Order::column_major; }
  bool single_precision() const override { return single_; }
  bool columns_are_costly() const override { return columns_are_costly_; }
  const StoragePasses* storage_passes() const override { return this; }

  Cells fetch(Range rows, Range cols, Buffer& scratch) const override {
    const View<double> block = scratch.aligned_matrix<double>(rows.size(), cols.size(), order());
    const Gil gil;
    receive(slabs_.attr("fetch")(rows.begin, rows.end, cols.begin, cols.end), block);
    return View<const double>(block);
  }

  std::vector<ColumnSummary> summarize(const Vector& weights, int threads) const override {
    const Gil gil;
    const auto all = slabs_.attr("summarize")(weights, threads).cast<ColumnSummaries>();
    std::vector<ColumnSummary> columns(cols_);
    for (Index j = 0; j < cols_; ++j)
      columns[j] = {all.observed.at(j), all.weight.at(j), all.mean.at(j), all.mean_remainder.at(j),
                    all.norm.at(j)};
    return columns;
  }

  std::unique_ptr<Source> choose_rows(const std::vector<Index>& kept) const override {
    const Gil gil;
    return slab_source(slabs_.attr("choose_rows")(kept));
  }

  bool project(const Cloud& cloud, View<const double> axes, View<double> coordinates,
               double* row_squares, int threads) const override {
    const Gil gil;
    // Python fills arrays of its own, because a traceback could outlive the core's memory.
    const Aligned<double> projected({coordinates.rows, coordinates.cols}),
        squares({row_squares ? rows_ : 0, Index{1}});
    slabs_.attr("project")(settings_of(cloud), axes, projected, squares, threads);
    receive(projected, coordinates);
    if (row_squares) receive(squares, {row_squares, rows_, 1, 1, rows_});
    return true;
  }

  void apply(const Cloud& cloud, View<const double> x, View<double> y, bool single,
             int threads) const override {
    const Gil gil;
    receive(slabs_.attr("apply")(settings_of(cloud), x, single, threads), y);
  }

  std::optional<Matrix<double>> gram(const Cloud& cloud, bool single, int threads) const override {
    return square(cloud, "gram", single, threads);
  }
  std::optional<Matrix<double>> triangular_factor(const Cloud& cloud, int threads) const override {
    return square(cloud, "triangular_factor", threads);
  }

  double apply_cost(const Cloud& cloud, Index vectors, double dense) const override {
    const Gil gil;
    return slabs_.attr("apply_cost")(cloud.points() == Points::rows, vectors, dense).cast<double>();
  }
  double gram_cost(const Cloud& cloud, double dense) const override {
    const Gil gil;
    return slabs_.attr("gram_cost")(cloud.points() == Points::rows, dense).cast<double>();
  }

 private:
  Matrix<double> square(const Cloud& cloud, const char* pass, auto... arguments) const {
    const Gil gil;
    const py::object answer = slabs_.attr(pass)(settings_of(cloud), arguments...);
    auto matrix = Matrix<double>::aligned(cloud.dimension(), cloud.dimension());
    receive(answer, matrix.view());
    return matrix;
  }

  py::object slabs_;
  Index rows_, cols_;
  bool by_row_, single_, columns_are_costly_;
};

}  // namespace

std::unique_ptr<Source> slab_source(py::object slabs) {
  return std::make_unique<SlabSource>(std::move(slabs));
}

}  // namespace loadstone::python
