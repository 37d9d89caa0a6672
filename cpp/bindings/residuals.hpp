#pragma once

#include "casters.hpp"

namespace loadstone::python {

/// Makes the source of a Python `Residuals`, which the caller keeps alive.
std::unique_ptr<Source> residual_source(py::handle residuals);

}  // namespace loadstone::python
