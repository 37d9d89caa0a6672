// Products with the standardised genotypes Z, which are never formed.
//
// With v_ij the count of the second allele, taken as 0 for a missing call, and m_ij marking those,
//   Z_ij = r_i·(slope_j·v_ij + base_j + jump_j·m_ij).
// The products with v run on its two bits, and those with m run over a list of the missing calls.
#pragma once

#include "data/cloud.hpp"
#include "genotypes/packed_calls.hpp"

namespace loadstone {

/// The cost of either product with this many vectors.
double genotype_product_cost(const PackedCalls& calls, Index vectors);

/// t = Zᵀ·x, with a row for each variant.
void multiply_over_samples(const PackedCalls& calls, const Cloud& cloud, View<const double> x,
                           View<double> t, int threads);

/// y = Z·u, with a row for each sample.
void multiply_over_variants(const PackedCalls& calls, const Cloud& cloud, View<const double> u,
                            View<double> y, int threads);

/// y = Z·Zᵀ·x, in one pass.
void multiply_both_ways(const PackedCalls& calls, const Cloud& cloud, View<const double> x,
                        View<double> y, int threads);

/// Writes each row's sum of squares.
void sum_row_squares(const PackedCalls& calls, const Cloud& cloud, double* squares, int threads);

}  // namespace loadstone
