// The records that more than one part of the binding needs.
#pragma once

#include "loadstone/resampling.hpp"
#include "records.hpp"

namespace loadstone::python {

RECORD(Standardization, Standardization, FIELD(center), FIELD(multiplier), FIELD(offset),
       FIELD(fill));
RECORD(Preparation, Preparation, FIELD(center), FIELD(scale), FIELD(ddof), FIELD(missing),
       OPTIONAL_FIELD(row_weights), OPTIONAL_FIELD(column_weights));
RECORD(Correlation, Correlation, OPTIONAL_FIELD(matrix), FIELD(rows_used),
       OPTIONAL_FIELD(pair_counts), FIELD(thresholds), FIELD(standardization), FIELD(has_missing),
       OPTIONAL_FIELD(unblended), OPTIONAL_FIELD(sparse_pairs), OPTIONAL_FIELD(pearson),
       OPTIONAL_FIELD(attenuation));
RECORD(PcaOptions, PcaOptions, FIELD(preparation), FIELD(components), FIELD(variance_share),
       FIELD(scores), FIELD(solver), FIELD(threads), FIELD(seed), FIELD(correlation));
RECORD(FactorOptions, FactorOptions, FIELD(factors), FIELD(extraction), FIELD(convention),
       FIELD(seed), FIELD(threads), FIELD(uniqueness_floor), FIELD(max_iterations),
       OPTIONAL_FIELD(pair_counts));
RECORD(RotationOptions, RotationOptions, FIELD(method), FIELD(parameter), FIELD(orthogonal),
       FIELD(normalize), FIELD(starts), OPTIONAL_FIELD(target), FIELD(promax_variant),
       FIELD(varimax_as_r), FIELD(sort_by_pattern), FIELD(seed), FIELD(threads),
       FIELD(unsorted_oblique));
RECORD(Rotation, Rotation, FIELD(loadings), FIELD(matrix), FIELD(factor_correlations),
       FIELD(criterion), FIELD(converged), FIELD(starts_at_best));

}  // namespace loadstone::python
