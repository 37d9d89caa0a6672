// Turns the data that Python hands over into a source.
#include "data/column_summary.hpp"
#include "linalg/blas_threads.hpp"
#include "loadstone/genotypes.hpp"
#include "loadstone/sparse.hpp"
#include "options.hpp"
#include "passes/prepared_data.hpp"
#include "residuals.hpp"
#include "sparse/select_indices.hpp"

namespace loadstone::python {
namespace {

py::array as_array(py::handle object) {
  if (!py::isinstance<py::array>(object)) throw py::type_error("expected an array");
  return py::reinterpret_borrow<py::array>(object);
}

CellArray cells_of(const py::array& array) {
  const py::dtype type = array.dtype();
  const int width = std::countr_zero(static_cast<std::size_t>(type.itemsize()));
  const char kind = type.kind(), order = type.byteorder();
  constexpr char foreign_order = std::endian::native == std::endian::little ? '>' : '<';
  const int first = kind == 'i' ? 0 : kind == 'u' ? 4 : kind == 'f' ? 7 : kind == 'b' ? 11 : -1;
  if (first < 0 || width > 3 || order == foreign_order ||
      !(array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_))
    throw py::type_error("expected aligned real numbers, in the machine's byte order");
  return {array.data(), static_cast<CellType>(first + width)};
}

SparseView sparse_view_of(py::handle matrix) {
  const auto part = [&](const char* name) {
    const py::array array = as_array(matrix.attr(name));
    if (array.ndim() != 1 || !(array.flags() & py::array::c_style))
      throw py::type_error("expected contiguous vectors");
    return array;
  };
  const auto [rows, cols] = matrix.attr("shape").cast<std::pair<Index, Index>>();
  const bool by_row = matrix.attr("format").cast<std::string>() == "csr";
  const py::array values = part("data"), indices = part("indices"), starts = part("indptr");
  if (starts.size() != (by_row ? rows : cols) + 1 || values.size() != indices.size())
    throw InputError("the sparse matrix is corrupt: its arrays do not match its shape");
  return {rows,
          cols,
          by_row ? Order::row_major : Order::column_major,
          values.size(),
          cells_of(values),
          cells_of(indices),
          cells_of(starts)};
}

/// Returns the values, indices and starts of a sparse matrix's entries that have these indices.
std::tuple<py::array, py::array, py::array> select_indices(py::handle matrix,
                                                           const std::vector<Index>& kept,
                                                           int threads) {
  const SparseView view = sparse_view_of(matrix);
  const IndexSelection selection = [&] {
    const ReleasedGil released;
    return IndexSelection(view, kept, threads);
  }();
  const std::vector<Index>& starts = selection.starts();
  py::array values(as_array(matrix.attr("data")).dtype(), std::vector{starts.back()});
  py::array_t<std::int32_t> indices(starts.back());
  {
    void* to_values = values.mutable_data();
    std::int32_t* to_indices = indices.mutable_data();
    const ReleasedGil released;
    selection.copy(to_indices, to_values);
  }
  return {values, indices, py::array_t<Index>(std::ssize(starts), starts.data())};
}

GenotypeView genotype_view_of(py::handle packed) {
  const py::array calls = as_array(packed.attr("calls"));
  const auto n_samples = packed.attr("n_samples").cast<Index>();
  if (!py::array_t<std::uint8_t, py::array::c_style>::check_(calls) || calls.ndim() != 2 ||
      calls.shape(1) != (n_samples + 3) / 4)
    throw py::type_error("expected a contiguous row of bytes for each variant");
  const auto list = [&](const char* name) { return packed.attr(name).cast<std::vector<Index>>(); };
  GenotypeView view{static_cast<const std::uint8_t*>(calls.data()),
                    n_samples,
                    calls.shape(0),
                    list("samples"),
                    list("variants"),
                    list("flipped")};
  if (view.samples.empty()) throw InputError("the data has no rows");
  if (view.variants.empty()) throw InputError("the data has no columns");
  return view;
}

bool has_missing(const Source& rows, int threads) {
  return std::ranges::any_of(summarize_columns(rows, threads),
                             [&](const auto& column) { return column.observed < rows.rows(); });
}

/// Returns 1 for each complete row, and 0 for the others.
Vector complete_rows(const Source& rows, int threads) {
  const Matrix<double> marks = mark_incomplete_rows(rows, threads);
  Vector flags(marks.rows());
  for (Index i = 0; i < marks.rows(); ++i) flags[i] = !std::isnan(marks(i, 0));
  return flags;
}

}  // namespace

Panel panel_of(py::handle object) {
  const py::array array = as_array(object);
  if (array.ndim() != 2) throw py::type_error("expected a two-dimensional array");
  Panel panel(cells_of(array), array.shape(0), array.shape(1), array.strides(0) / array.itemsize(),
              array.strides(1) / array.itemsize());
  // NumPy may give any stride to an axis of length one.
  if (panel.cols == 1) panel.col_stride = panel.row_stride == 1 ? panel.rows : 1;
  if (panel.rows == 1) panel.row_stride = panel.col_stride == 1 ? panel.cols : 1;
  return panel;
}

MissingCodes codes_of(py::handle codes) {
  MissingCodes values;
  for (py::handle code : codes.cast<py::tuple>()) values.push_back(code.cast<double>());
  return values;
}

std::unique_ptr<Source> source_of(py::handle cells) {
  // The names are made once, because that takes as long as the rest does for a small array.
  static const py::handle panels_name = PyUnicode_InternFromString("panels"),
                          codes_name = PyUnicode_InternFromString("missing_codes");
  const py::object attribute = cells.attr(panels_name);
  if (!py::isinstance<py::tuple>(attribute)) throw py::type_error("expected a tuple of panels");
  const auto panels = py::reinterpret_borrow<py::tuple>(attribute);
  MissingCodes codes = codes_of(cells.attr(codes_name));
  if (panels.size() == 1 && !py::isinstance<py::array>(panels[0])) {
    if (py::hasattr(panels[0], "regression")) return residual_source(panels[0]);
    if (py::hasattr(panels[0], "calls")) return genotype_source(genotype_view_of(panels[0]));
    if (!py::hasattr(panels[0], "indptr")) return slab_source(panels[0]);
    return sparse_source(sparse_view_of(panels[0]), std::move(codes), 1);
  }
  std::vector<Panel> views;
  views.reserve(panels.size());
  for (py::handle item : panels) views.push_back(panel_of(item));
  return std::make_unique<DenseSource>(std::move(views), std::move(codes));
}

void bind_sources(py::module_& module) {
  using enum Missing;
  bind_enum<Missing>(
      module, "Missing",
      {MEMBER(error), MEMBER(listwise), MEMBER(mean), MEMBER(pairwise), MEMBER(iterative)});
  bind_options<Preparation>(module);
  bind_record<Standardization>(module);
  module.def(
      "is_canonical",
      [](py::handle matrix) {
        const SparseView view = sparse_view_of(matrix);
        const ReleasedGil released;
        return is_canonical(view, 1);
      },
      "matrix"_a);
  module.def("select_indices", &select_indices, "matrix"_a, "kept"_a, "threads"_a);
  module.def("has_missing", &has_missing, "rows"_a, "threads"_a, without_gil());
  module.def("complete_rows", &complete_rows, "rows"_a, "threads"_a,
             py::call_guard<ReleasedGil, SerialBlas>());
}

}  // namespace loadstone::python
