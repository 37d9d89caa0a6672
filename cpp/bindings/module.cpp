// loadstone._core: the private extension module. Each topic binds itself.
#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
  module.doc() = "loadstone's numerical core. Its interface is private.";
  loadstone::python::bind_runtime(module);
  loadstone::python::bind_sources(module);
  loadstone::python::bind_slabs(module);
  loadstone::python::bind_pca(module);
  loadstone::python::bind_scoring(module);
  loadstone::python::bind_correlation(module);
  loadstone::python::bind_factor(module);
  loadstone::python::bind_rotation(module);
  loadstone::python::bind_resampling(module);
}
