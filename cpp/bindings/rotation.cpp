// Rotation.
#include "options.hpp"

namespace loadstone::python {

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
}

}  // namespace loadstone::python
