// Rotation.
#include "rotation/rotate.hpp"

#include "options.hpp"

namespace loadstone::python {
namespace {

/// Returns the criterion's value and gradient, so that tests can check one against the other.
std::pair<double, Matrix<double>> evaluate_criterion(const Matrix<double>& loadings,
                                                     const RotationOptions& options) {
  Matrix<double> gradient(loadings.rows(), loadings.cols());
  Vector scratch(loadings.rows() + loadings.cols());
  const double value = criterion_of(options)(loadings.view(), gradient.view(), scratch.data());
  return {value, std::move(gradient)};
}

}  // namespace

void bind_rotation(py::module_& module) {
  using enum RotationMethod;
  bind_enum<RotationMethod>(module, "RotationMethod",
                            {MEMBER(varimax), MEMBER(promax), MEMBER(crawford_ferguson),
                             MEMBER(oblimin), MEMBER(geomin), MEMBER(bifactor), MEMBER(target)});
  bind_enum<PromaxVariant>(module, "PromaxVariant",
                           {{"neither", PromaxVariant::neither_normalized},
                            {"both", PromaxVariant::both_normalized},
                            {"power", PromaxVariant::power_normalized}});
  bind_options<RotationOptions>(module);
  bind_record<Rotation>(module);
  module.def("rotate", &rotate, "loadings"_a, "options"_a, without_gil());
  module.def("usual_rotation", &usual_rotation, "method"_a);
  module.def("rotation_criterion", &evaluate_criterion, "loadings"_a, "options"_a);
}

}  // namespace loadstone::python
