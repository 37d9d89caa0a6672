// Data in large slabs, on a disk or a cluster, as a source. It hands each pass to Python, which
// calls slabs.cpp on every slab and merges what comes back: see loadstone/_storage/slabs.py.
#include <pybind11/stl.h>

#include "arrays.hpp"
#include "data/own_passes.hpp"
#include "sources.hpp"

namespace loadstone::python {
namespace {

using Gil = py::gil_scoped_acquire;

py::array copy_of(std::span<const double> values) {
  return Doubles(std::ssize(values), values.data());
}

py::array copy_of(View<const double> matrix) {
  py::array_t<double, py::array::f_style> array({matrix.rows, matrix.cols});
  copy(matrix, view_of<double>(array));
  return array;
}

/// Copies Python's answer, whose shape is checked.
void receive(const py::object& answer, View<double> to) {
  const auto array = answer.cast<Table>();
  const View<const double> from = view_of<const double>(array);
  if (from.rows != to.rows || from.cols != to.cols)
    throw py::value_error("a pass gave the wrong shape");
  copy(from, to);
}

/// As loadstone._storage.slab_passes.Cloud.
py::tuple described(const Cloud& cloud) {
  const Standardization& z = cloud.standardization();
  return py::make_tuple(
      py::make_tuple(copy_of(z.center), copy_of(z.multiplier), copy_of(z.offset), copy_of(z.fill)),
      copy_of(cloud.row_factors()), cloud.fills_missing(), cloud.factor(),
      cloud.points() == Points::rows);
}

class SlabSource final : public Source, public OwnPasses {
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
  const OwnPasses* own_passes() const override { return this; }

  Cells fetch(Range rows, Range cols, Buffer& scratch) const override {
    const View<double> block = scratch.aligned_matrix<double>(rows.size(), cols.size(), order());
    const Gil gil;
    receive(slabs_.attr("fetch")(rows.begin, rows.end, cols.begin, cols.end), block);
    return View<const double>(block);
  }

  std::vector<ColumnSummary> summarize(const Vector& weights, int threads) const override {
    Matrix<double> table(cols_, 5);
    const Gil gil;
    receive(slabs_.attr("summarize")(copy_of(weights), threads), table.view());
    std::vector<ColumnSummary> columns(cols_);
    for (Index j = 0; j < cols_; ++j)
      columns[j] = {static_cast<Index>(table(j, 0)), table(j, 1), table(j, 2), table(j, 3),
                    table(j, 4)};
    return columns;
  }

  std::unique_ptr<Source> choose_rows(const std::vector<Index>& kept) const override {
    const Gil gil;
    return slab_source(
        slabs_.attr("choose_rows")(py::array_t<Index>(std::ssize(kept), kept.data())));
  }

  bool project(const Cloud& cloud, View<const double> axes, View<double> coordinates,
               double* row_squares, int threads) const override {
    const Gil gil;
    // Python fills arrays of its own: a traceback could keep a view of the core's after it is
    // freed.
    const Table found({coordinates.rows, coordinates.cols}),
        squares({row_squares ? rows_ : 0, Index{1}});
    slabs_.attr("project")(described(cloud), copy_of(axes), found, squares, threads);
    receive(found, coordinates);
    if (row_squares) receive(squares, {row_squares, rows_, 1, 1, rows_});
    return true;
  }

  void apply(const Cloud& cloud, View<const double> x, View<double> y, bool single,
             int threads) const override {
    const Gil gil;
    receive(slabs_.attr("apply")(described(cloud), copy_of(x), single, threads), y);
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
    const py::object answer = slabs_.attr(pass)(described(cloud), arguments...);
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
