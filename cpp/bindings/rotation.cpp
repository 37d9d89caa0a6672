// Rotation.
#include "arrays.hpp"
#include "bindings.hpp"
#include "rotation/rotate.hpp"

namespace loadstone::python {
namespace {

/// From the tuple that _core.pyi calls RotationOptions.
RotationOptions options_of(const py::tuple& given) {
  return {.method = static_cast<RotationMethod>(given[0].cast<int>()),
          .parameter = given[1].cast<double>(),
          .orthogonal = given[2].cast<bool>(),
          .normalize = given[3].cast<bool>(),
          .starts = given[4].cast<int>(),
          .target = given[5].is_none() ? View<const double>{}
                                       : view_of<const double>(given[5].cast<py::array>()),
          .promax_variant = static_cast<PromaxVariant>(given[6].cast<int>()),
          .varimax_as_r = given[7].cast<bool>(),
          .sort_by_pattern = given[8].cast<bool>(),
          .seed = given[9].cast<std::uint64_t>(),
          .threads = given[10].cast<int>()};
}

py::tuple rotate_array(const py::array& loadings, const py::tuple& given) {
  const View<const double> view = view_of<const double>(loadings);
  const RotationOptions options = options_of(given);
  const Exported<Rotation> found(without_gil([&] { return rotate(view, options); }));
  return py::make_tuple(found.array(found->loadings), found.array(found->matrix),
                        found.array(found->factor_correlations), found->criterion, found->converged,
                        found->starts_at_best);
}

/// The value and the gradient, for tests to check against each other.
py::tuple criterion_at(const py::array& loadings, const py::tuple& given) {
  const auto at = Matrix<double>::copy_of(view_of<const double>(loadings));
  Matrix<double> gradient(at.rows(), at.cols());
  Vector scratch(at.rows() + at.cols());
  const double value = criterion_of(options_of(given))(at.view(), gradient.view(), scratch.data());
  const Exported<Matrix<double>> held(std::move(gradient));
  return py::make_tuple(value, held.array(*held));
}

}  // namespace

void bind_rotation(py::module_& module) {
  module.def("rotate", &rotate_array);
  module.def("rotation_criterion", &criterion_at);
}

}  // namespace loadstone::python
