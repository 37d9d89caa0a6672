#pragma once

#include "loadstone/rotation.hpp"
#include "rotation/criterion.hpp"

namespace loadstone {

/// The criterion that the options' method minimises.
Criterion criterion_of(const RotationOptions& options);

}  // namespace loadstone
