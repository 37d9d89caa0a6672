#pragma once

#include "passes/prepared_data.hpp"
#include "pca/routes.hpp"

namespace loadstone {

/// Tries the route that `solver` names, or the cheapest, and then others to meet the tolerance.
Decomposition decompose(const PreparedData& data, const Request& request, Solver solver);

}  // namespace loadstone
