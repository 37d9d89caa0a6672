// The next eigenvalue sufficiency test (NEST; Achim, 2017) finds the number of factors. For
// k = 0, 1, … it compares eigenvalue k + 1 with those of samples from the fitted k-factor model,
// and stops at the first k for which that eigenvalue is no larger than chance would make it.
#pragma once

#include "loadstone/resampling.hpp"

namespace loadstone {

struct NestOptions {
  double quantile = 0.95;  ///< the quantile of the draws that an eigenvalue must exceed
  /// `count` is the most draws for one k. A test stops sooner once its outcome is clear.
  Draws draws = {};
  Missing missing = Missing::pairwise;  ///< for rows; `mean` is treated as `pairwise`
};

struct Nest {
  Index factors = 0;
  bool close = false;  ///< whether one of the tests is within Monte Carlo error of changing
  Vector p_values;     ///< for each k that was tested, from 0
};

/// Analyses rows, through their order within each column. The factors are those of normal variables
/// behind the columns, so skew and coarse levels add none. Throws InputError.
Nest nest(const Source& data, const NestOptions& options = {});

/// Analyses a correlation matrix. The design describes the rows behind it, which are taken to be
/// normal but for its thresholds. Throws InputError.
Nest nest(View<const double> correlations, const Design& design, const NestOptions& options = {});

}  // namespace loadstone
