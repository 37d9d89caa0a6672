// Corrects the eigenpairs of a Gram matrix G̃ = G − E that was formed in float32.
//
// One pass in double gives G·V for the approximate eigenvectors V, and so D = E·V. Then
//   Ĝ = G̃ + D·Vᵀ + V·Dᵀ − V·(VᵀD)·Vᵀ
// differs from G only by P·E·P, where P = I − V·Vᵀ. An eigenvector v of Ĝ therefore has a residual
// of at most ‖E‖·‖Pv‖ in G: a product of two small errors. Random probes in that pass bound ‖E‖.
#pragma once

#include <optional>

#include "pca/routes.hpp"

namespace loadstone {

/// Returns the requested eigenpairs of `matrix` and one more, which shows the gap below them.
Eigenpairs pairs_to_correct(View<const double> matrix, const Request& request);

/// Corrects `matrix`, and `pairs` with it. Returns a bound on their residuals, or nothing if it
/// cannot show that they are the largest and within the tolerance.
std::optional<double> correct_gram(const Cloud& cloud, const Request& request, View<double> matrix,
                                   Eigenpairs& pairs);

double correction_cost(const Cloud& cloud, Index count);

}  // namespace loadstone
