// The choice of route.
#pragma once

#include "passes/prepared_data.hpp"
#include "pca/routes.hpp"

namespace loadstone {

/// Starts on the route that `solver` names, or the cheapest, and moves on while the promise needs
/// it.
Decomposition decompose(const PreparedData& data, const Request& request, Solver solver);

}  // namespace loadstone
