// The core's passes over one slab in memory. Python's `Slabs` calls them, and merges the results.
#include "slabs.hpp"

#include "linalg/blas_threads.hpp"
#include "linalg/lapack.hpp"
#include "passes/cloud_operator.hpp"
#include "passes/gram.hpp"
#include "passes/prepared_data.hpp"
#include "passes/projection.hpp"
#include "passes/triangular_factor.hpp"

namespace loadstone::python {
namespace {

/// Checks that the settings suit the slab, and that any `vectors` suit the cloud.
Cloud cloud_of(const Source& slab, const CloudSettings& settings,
               std::optional<View<const double>> vectors = {}) {
  const Standardization& z = settings.standardization;
  const Cloud cloud(slab, z, settings.fills_missing, settings.factor,
                    settings.of_rows ? Points::rows : Points::columns, settings.row_factors);
  bool fits = settings.row_factors.empty() || std::ssize(settings.row_factors) == slab.rows();
  for (const Vector* values : {&z.center, &z.multiplier, &z.offset, &z.fill})
    fits &= std::ssize(*values) == slab.cols();
  if (!fits || (vectors && (vectors->rows != cloud.dimension() || vectors->cols == 0)))
    throw py::value_error("the slab does not have the shape that was announced");
  return cloud;
}

Matrix<double> slab_gram(const Source& slab, const CloudSettings& settings, bool single,
                         int threads) {
  return (single ? gram<float> : gram<double>)(cloud_of(slab, settings), threads);
}

Matrix<double> slab_triangular_factor(const Source& slab, const CloudSettings& settings,
                                      int threads) {
  return triangular_factor(cloud_of(slab, settings), threads);
}

Matrix<double> slab_apply(const Source& slab, const CloudSettings& settings, View<const double> x,
                          bool single, int threads) {
  const Cloud cloud = cloud_of(slab, settings, x);
  Matrix<double> y(x.rows, x.cols);
  single ? CloudOperator<float>(cloud, threads).apply(x, y.view())
         : CloudOperator<double>(cloud, threads).apply(x, y.view());
  return y;
}

/// Returns the coordinates, and a column with each row's sum of squares if that is asked for.
std::pair<Matrix<double>, Matrix<double>> slab_project(const Source& slab,
                                                       const CloudSettings& settings,
                                                       View<const double> axes, bool with_squares,
                                                       int threads) {
  const Cloud cloud = cloud_of(slab, settings, axes);
  Matrix<double> squares(with_squares ? slab.rows() : 0, 1);
  double* sums = with_squares ? squares.view().data : nullptr;
  return {coordinates(cloud, axes, threads, sums, coordinate_order(cloud)), std::move(squares)};
}

ColumnSummaries summarize(const Source& slab, const Vector& weights, int threads) {
  if (!weights.empty() && std::ssize(weights) != slab.rows())
    throw py::value_error("each row needs a weight");
  ColumnSummaries all;
  for (const ColumnSummary& column : summarize_columns(slab, threads, weights)) {
    all.observed.push_back(column.observed), all.weight.push_back(column.weight);
    all.mean.push_back(column.mean), all.mean_remainder.push_back(column.mean_remainder);
    all.norm.push_back(column.norm);
  }
  return all;
}

/// Returns Z·Zᵀ for a slab of whole columns, if they can be standardised without the other columns.
std::optional<Matrix<double>> gram_of_columns(const Source& slab, const Preparation& preparation,
                                              int threads) {
  for (const Vector* values : {&preparation.center.values, &preparation.scale.values,
                               &preparation.row_weights, &preparation.column_weights})
    if (!values->empty()) return {};
  const PreparedData data = prepare(slab, preparation, threads);
  if (data.has_missing ? preparation.missing != Missing::mean : !data.kept_rows.empty()) return {};
  Matrix<double> products = gram<double>(data.cloud(Points::columns), threads);
  scale_columns(products.view(), Vector(products.cols(), data.unit * data.unit));
  return products;
}

/// Returns the R factor of two upper triangles, one above the other.
Matrix<double> stack_factors(Matrix<double> upper, Matrix<double> lower) {
  if (upper.rows() != upper.cols() || lower.rows() != upper.rows() || lower.cols() != upper.rows())
    throw py::value_error("expected triangles of one size");
  lapack::absorb_rows(upper.view(), lower.view(), true);
  return upper;
}

}  // namespace

void bind_slabs(py::module_& module) {
  const py::call_guard<ReleasedGil, SerialBlas> pass;
  bind_record<CloudSettings>(module);
  bind_record<ColumnSummaries>(module);
  module.def("summarize", &summarize, "slab"_a, "weights"_a, "threads"_a, pass);
  module.def("gram_of_columns", &gram_of_columns, "slab"_a, "preparation"_a, "threads"_a, pass);
  module.def("stack_factors", &stack_factors, "upper"_a, "lower"_a, pass);
  module.def("slab_gram", &slab_gram, "slab"_a, "cloud"_a, "single"_a, "threads"_a, pass);
  module.def("slab_triangular_factor", &slab_triangular_factor, "slab"_a, "cloud"_a, "threads"_a,
             pass);
  module.def("slab_apply", &slab_apply, "slab"_a, "cloud"_a, "x"_a, "single"_a, "threads"_a, pass);
  module.def("slab_project", &slab_project, "slab"_a, "cloud"_a, "axes"_a, "with_squares"_a,
             "threads"_a, pass);
}

}  // namespace loadstone::python
