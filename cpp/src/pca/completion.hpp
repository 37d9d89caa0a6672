// Fills the missing cells of new rows with what a low-rank model expects of them.
#pragma once

#include "data/imputed_source.hpp"
#include "loadstone/scorer.hpp"

namespace loadstone {

/// With the model z = B·u + noise of variances Ψ, and u standard normal, a row's observed cells o
/// give u = (B_oᵀΨ⁻¹B_o + I)⁻¹·B_oᵀΨ⁻¹z_o. A row without any has the u of `empty_row`.
ImputedSource completed(const Source& data, const Standardization& z, const RowModel& model,
                        double empty_row, int threads);

}  // namespace loadstone
