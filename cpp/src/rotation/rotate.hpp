// These are the steps from which a rotation is built.
#pragma once

#include "loadstone/rotation.hpp"
#include "rotation/gradient_projection.hpp"

namespace loadstone {

/// Returns the criterion that the options' method minimises.
Criterion criterion_of(const RotationOptions& options);

/// Returns the signed permutation P for which L·P has its factors from `first` on in descending
/// order of diag(ΦLᵀL), and every column's sum positive.
Matrix<double> sort_and_reflect(View<const double> loadings, View<const double> phi,
                                Index first = 0);

/// Returns the diagonal matrix of signs that makes each column's sum positive. A column is left as
/// it is if `target`, which may be empty, has a value other than 0 for it.
Matrix<double> reflect(View<const double> loadings, View<const double> target = {});

/// Runs varimax with R's stopping rule: a relative gain of less than 1e-5 in a step.
LocalOptimum varimax_as_r(View<const double> loadings);

/// Applies promax (Hendrickson and White, 1964) to varimax loadings. Throws InputError.
Matrix<double> promax(View<const double> loadings, double power, PromaxVariant variant);

/// Scales each row of a copy to unit length (Kaiser normalisation). A row of zeros stays zero.
Matrix<double> with_unit_rows(View<const double> loadings);

}  // namespace loadstone
