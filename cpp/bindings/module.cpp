// This is loadstone._core, the private extension module. Each topic binds itself, after the topics
// whose types it uses.
#include <pybind11/pybind11.h>

#define BIND(topic)                      \
  void bind_##topic(pybind11::module_&); \
  bind_##topic(module)

namespace loadstone::python {

void bind_topics(pybind11::module_& module) {
  BIND(runtime);
  BIND(sources);
  BIND(screening);
  BIND(scoring);
  BIND(correlation);
  BIND(pca);
  BIND(residual_spectrum);
  BIND(slabs);
  BIND(rotation);
  BIND(factor);
  BIND(fit_test);
  BIND(resampling);
}

}  // namespace loadstone::python

PYBIND11_MODULE(_core, module) { loadstone::python::bind_topics(module); }
