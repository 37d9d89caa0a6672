#include "sources.hpp"

#include <pybind11/stl.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "data/column_summary.hpp"
#include "loadstone/errors.hpp"
#include "loadstone/sparse.hpp"

namespace loadstone::python {
namespace {

CellArray cells_of(const py::array& array) {
  const py::dtype type = array.dtype();
  const int width = std::countr_zero(static_cast<std::size_t>(type.itemsize()));
  const char kind = type.kind(), order = type.byteorder();
  constexpr char foreign_order = std::endian::native == std::endian::little ? '>' : '<';
  const int first = kind == 'i' ? 0 : kind == 'u' || kind == 'b' ? 4 : kind == 'f' ? 7 : -1;
  if (first < 0 || width > 3 || order == foreign_order ||
      !(array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_))
    throw py::type_error("expected aligned real numbers, in the machine's byte order");
  return {array.data(), static_cast<CellType>(first + width)};
}

Panel panel_of(py::handle item) {
  if (!py::isinstance<py::array>(item)) throw py::type_error("expected arrays");
  const auto array = py::reinterpret_borrow<py::array>(item);
  const Layout layout(array);
  return {cells_of(array), layout.rows, layout.cols, layout.row_stride, layout.col_stride};
}

SparseView sparse_view_of(py::handle matrix) {
  const auto part = [&](const char* name) {
    const py::object found = matrix.attr(name);
    if (!py::isinstance<py::array>(found)) throw py::type_error("expected arrays");
    const auto array = py::reinterpret_borrow<py::array>(found);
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

bool has_missing(const py::tuple& panels, std::optional<double> missing_value, int threads) {
  const auto source = source_of(panels, missing_value);
  const auto columns = without_gil([&] { return summarize_columns(*source, threads); });
  return std::any_of(columns.begin(), columns.end(),
                     [&](const ColumnSummary& column) { return column.observed < source->rows(); });
}

}  // namespace

std::unique_ptr<Source> source_of(const py::tuple& panels, std::optional<double> missing_value) {
  if (panels.size() == 1 && !py::isinstance<py::array>(panels[0])) {
    if (!py::hasattr(panels[0], "indptr")) return slab_source(panels[0]);
    return sparse_source(sparse_view_of(panels[0]), missing_value, 1);
  }
  std::vector<Panel> views;
  views.reserve(panels.size());
  for (py::handle item : panels) views.push_back(panel_of(item));
  return std::make_unique<DenseSource>(std::move(views), missing_value);
}

void bind_sources(py::module_& module) {
  module.def("is_canonical", [](py::handle matrix) {
    const SparseView view = sparse_view_of(matrix);
    return without_gil([&] { return is_canonical(view, 1); });
  });
  module.def("has_missing", &has_missing);
}

}  // namespace loadstone::python
