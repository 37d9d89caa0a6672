// Data in large slabs, on a disk or a cluster. The core hands each pass to Python, which calls the
// core again on every slab and merges what comes back: see loadstone/_storage/slabs.py.
#include <pybind11/stl.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "data/own_passes.hpp"
#include "data/prepared_data.hpp"
#include "linalg/lapack.hpp"
#include "options.hpp"
#include "parallel/blas_threads.hpp"
#include "passes/cloud_operator.hpp"
#include "passes/gram.hpp"
#include "passes/projection.hpp"
#include "passes/triangular_factor.hpp"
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

/// An array over the core's own memory, which Python fills and must not keep.
py::array lent(View<double> matrix) {
  constexpr Index size = sizeof(double);
  return py::array_t<double>({matrix.rows, matrix.cols},
                             {matrix.row_stride * size, matrix.col_stride * size}, matrix.data,
                             py::none());
}

/// Copies Python's answer, whose shape is checked.
void receive(const py::object& answer, View<double> to) {
  const auto array = answer.cast<Table>();
  const View<const double> from = view_of<const double>(array);
  if (from.rows != to.rows || from.cols != to.cols)
    throw py::value_error("a pass gave the wrong shape");
  copy(from, to);
}

/// As loadstone._storage.slabs.Cloud.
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
    const View<double> squares{row_squares, row_squares ? rows_ : 0, 1, 1, rows_};
    slabs_.attr("project")(described(cloud), copy_of(axes), lent(coordinates), lent(squares),
                           threads);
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

/// The cloud of one slab in memory, with a method for each pass.
class Slab {
 public:
  Slab(py::tuple panels, std::optional<double> missing_value, const py::tuple& cloud, int threads)
      : panels_(std::move(panels)),
        source_(source_of(panels_, missing_value)),
        standardization_(standardization_of(cloud[0])),
        row_factors_(vector_of(cloud[1].cast<Doubles>())),
        cloud_(*source_, standardization_, cloud[2].cast<bool>(), cloud[3].cast<double>(),
               cloud[4].cast<bool>() ? Points::rows : Points::columns, row_factors_),
        threads_(threads) {
    if (std::ssize(standardization_.center) != source_->cols() ||
        (!row_factors_.empty() && std::ssize(row_factors_) != source_->rows()))
      throw py::value_error("the slab does not have the shape that was announced");
  }

  py::array gram(bool single) const {
    return run([&] {
      return single ? loadstone::gram<float>(cloud_, threads_)
                    : loadstone::gram<double>(cloud_, threads_);
    });
  }

  py::array triangular_factor() const {
    return run([&] { return loadstone::triangular_factor(cloud_, threads_); });
  }

  py::array apply(const Table& given, bool single) const {
    const View<const double> x = operand(given);
    return run([&] {
      Matrix<double> y(x.rows, x.cols);
      single ? CloudOperator<float>(cloud_, threads_).apply(x, y.view())
             : CloudOperator<double>(cloud_, threads_).apply(x, y.view());
      return y;
    });
  }

  py::tuple project(const Table& given, bool with_squares) const {
    const View<const double> axes = operand(given);
    py::array_t<double> squares({with_squares ? source_->rows() : 0, Index{1}});
    double* sums = with_squares ? squares.mutable_data() : nullptr;
    const py::array found =
        run([&] { return coordinates(cloud_, axes, threads_, sums, coordinate_order(cloud_)); });
    return py::make_tuple(found, squares);
  }

 private:
  View<const double> operand(const py::array& array) const {
    const View<const double> view = view_of<const double>(array);
    if (view.rows != cloud_.dimension() || view.cols == 0)
      throw py::value_error("the vectors do not fit the slab");
    return view;
  }

  template <class Pass>
  static py::array run(Pass pass) {
    return array_from([&] {
      const SerialBlas serial;
      return pass();
    });
  }

  py::tuple panels_;
  std::unique_ptr<Source> source_;
  Standardization standardization_;
  Vector row_factors_;
  Cloud cloud_;
  int threads_;
};

/// A row for each column, with the fields of ColumnSummary.
py::array summarize(const py::tuple& panels, std::optional<double> missing_value,
                    const Doubles& given, int threads) {
  const auto source = source_of(panels, missing_value);
  const Vector weights = vector_of(given);
  if (!weights.empty() && std::ssize(weights) != source->rows())
    throw py::value_error("each row needs a weight");
  return array_from([&] {
    Matrix<double> table(source->cols(), 5);
    for (Index j = 0; const ColumnSummary& column : summarize_columns(*source, threads, weights)) {
      for (Index field = 0; double value : {static_cast<double>(column.observed), column.weight,
                                            column.mean, column.mean_remainder, column.norm})
        table(j, field++) = value;
      ++j;
    }
    return table;
  });
}

/// Z·Zᵀ for whole columns, or None unless the options let them be standardised on their own.
py::object gram_of_columns(const py::tuple& panels, std::optional<double> missing_value,
                           const py::tuple& given) {
  const auto source = source_of(panels, missing_value);
  const PcaOptions options = pca_options(given);
  const Preparation& how = options.preparation;
  for (const Vector* list :
       {&how.center.values, &how.scale.values, &how.row_weights, &how.column_weights})
    if (!list->empty()) return py::none();
  return array_from([&] {
    const SerialBlas serial;
    const PreparedData data = prepare(*source, how, options.threads);
    if (data.has_missing ? how.missing != Missing::mean : !data.kept_rows.empty())
      throw InputError("the other columns have a say in which rows are analysed");
    Matrix<double> found = gram<double>(data.cloud(Points::columns), options.threads);
    scale_columns(found.view(), Vector(found.cols(), data.unit * data.unit));
    return found;
  });
}

/// The R of two upper triangles, one above the other.
py::array stacked_factors(const Table& upper, const Table& lower) {
  const View<const double> a = view_of<const double>(upper), b = view_of<const double>(lower);
  if (a.rows != a.cols || b.rows != a.rows || b.cols != a.rows)
    throw py::value_error("expected triangles of one size");
  return array_from([&] {
    const SerialBlas serial;
    auto both = Matrix<double>::copy_of(a);
    lapack::absorb_rows(both.view(), Matrix<double>::copy_of(b).view(), true);
    return both;
  });
}

}  // namespace

std::unique_ptr<Source> slab_source(py::object slabs) {
  return std::make_unique<SlabSource>(std::move(slabs));
}

void bind_slabs(py::module_& module) {
  module.def("summarize", &summarize);
  module.def("gram_of_columns", &gram_of_columns);
  module.def("stacked_factors", &stacked_factors);
  py::class_<Slab>(module, "Slab")
      .def(py::init<py::tuple, std::optional<double>, const py::tuple&, int>())
      .def("gram", &Slab::gram)
      .def("triangular_factor", &Slab::triangular_factor)
      .def("apply", &Slab::apply)
      .def("project", &Slab::project);
}

}  // namespace loadstone::python
