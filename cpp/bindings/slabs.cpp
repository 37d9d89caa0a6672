// The core's passes on one slab in memory, for loadstone/_storage/slab_passes.py.
#include <pybind11/stl.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "data/column_summary.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/lapack.hpp"
#include "options.hpp"
#include "passes/cloud_operator.hpp"
#include "passes/gram.hpp"
#include "passes/prepared_data.hpp"
#include "passes/projection.hpp"
#include "passes/triangular_factor.hpp"
#include "sources.hpp"

namespace loadstone::python {
namespace {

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
