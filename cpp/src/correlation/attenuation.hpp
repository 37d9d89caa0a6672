// Scores are weighted sums of the observed values, even if the correlations that were analysed are
// those of their ranks, or of normal variables behind them. This relates the two.
#pragma once

#include "correlation/levels.hpp"

namespace loadstone {

/// Returns each variable's loadings as observed, over those as analysed. `thresholds` say which
/// variables were taken as ordinal, and are empty for ranks.
Vector attenuations(const std::vector<Levels>& levels, const std::vector<Vector>& thresholds);

}  // namespace loadstone
