#pragma once

#include <pybind11/pybind11.h>

namespace loadstone::python {

void bind_runtime(pybind11::module_& module);
void bind_sources(pybind11::module_& module);
void bind_slabs(pybind11::module_& module);
void bind_pca(pybind11::module_& module);
void bind_scoring(pybind11::module_& module);
void bind_correlation(pybind11::module_& module);
void bind_factor(pybind11::module_& module);
void bind_rotation(pybind11::module_& module);
void bind_resampling(pybind11::module_& module);

}  // namespace loadstone::python
