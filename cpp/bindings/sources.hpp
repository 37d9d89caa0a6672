// The data that Python hands over, as a source.
#pragma once

#include <pybind11/pybind11.h>

#include <memory>
#include <optional>

#include "loadstone/source.hpp"

namespace loadstone::python {

/// `panels` holds arrays that stand side by side, or one SciPy CSR or CSC matrix, or one
/// loadstone._storage.slabs.Slabs. The caller keeps it alive.
std::unique_ptr<Source> source_of(const pybind11::tuple& panels,
                                  std::optional<double> missing_value);

/// A source whose passes `slabs` makes.
std::unique_ptr<Source> slab_source(pybind11::object slabs);

}  // namespace loadstone::python
