// Scores are weighted sums of the observed values, even if the correlations that were analysed are
// those of their ranks, or of normal variables behind them. This relates the two.
#pragma once

#include "loadstone/correlation.hpp"

namespace loadstone {

struct ObservedVariables {
  Matrix<double> pearson;  ///< the correlations of the observed values
  Vector attenuation;      ///< each variable's loadings as observed, over those as analysed
};

/// Describes the rows behind a matrix of this method, which is not Pearson's. `thresholds` are that
/// matrix's, and say which variables were taken as ordinal. Throws InputError.
ObservedVariables observed_variables(const Source& data, CorrelationMethod method, Missing missing,
                                     const std::vector<Vector>& thresholds, int threads);

}  // namespace loadstone
