// Imputes the missing values of new rows by their conditional expectation under a low-rank model.
#pragma once

#include "data/imputed_source.hpp"
#include "loadstone/scorer.hpp"

namespace loadstone {

/// In the model z = B·u + e, u is standard normal and e has the variances Ψ. A row's observed
/// values o give u = (B_oᵀΨ⁻¹B_o + I)⁻¹·B_oᵀΨ⁻¹z_o. If it has none, u is filled with `empty_row`.
ImputedSource impute_rows(const Source& data, const Standardization& z, const RowModel& model,
                          double empty_row, int threads);

}  // namespace loadstone
