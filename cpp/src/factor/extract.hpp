// The three extractions, on a correlation matrix or an operator.
#pragma once

#include "factor/reduced_spectrum.hpp"
#include "loadstone/correlation.hpp"
#include "loadstone/factor.hpp"

namespace loadstone {

/// Fills in the loadings, `converged` and `heywood`. Without starting uniquenesses, it starts from
/// those of principal components.
void extract(ReducedSpectrum& spectrum, Vector start, const FactorOptions& options,
             Factors& result);

/// 1 − each variable's communality.
Vector uniquenesses_of(const Matrix<double>& loadings);

/// Whether rows are analysed with nothing p × p. `missing` is pairwise only if they have gaps.
inline bool extracted_from_rows(const Source& rows, CorrelationMethod method, Missing missing) {
  return rows.cols() >= rows.rows() && method == CorrelationMethod::pearson &&
         missing != Missing::pairwise;
}

}  // namespace loadstone
