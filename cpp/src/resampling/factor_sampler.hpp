// Samples from a factor model, with the data's margins and missing values.
#pragma once

#include "linalg/random.hpp"
#include "resampling/gaps.hpp"
#include "resampling/margin.hpp"

namespace loadstone {

/// This is a factor model of the latent variables, with what it implies for their scores.
struct Population {
  Population(Matrix<double> fitted_loadings, const std::vector<Margin>& margins);

  Matrix<float> loadings;
  Vector unique_sd;
  Matrix<double> correlations;    ///< of the scores
  std::vector<float> row_scales;  ///< if not empty, these multiply the rows of scores
};

/// This holds one worker's sample.
class FactorSampler {
 public:
  FactorSampler(const Population& population, const std::vector<Margin>& margins, const Gaps& gaps,
                Index rows);

  /// Returns a sample of scores, as `to_unit_columns` leaves them.
  View<const float> draw(Random& random);

 private:
  const Population& population_;
  const std::vector<Margin>& margins_;
  const Gaps& gaps_;
  Matrix<float> factors_, scores_;
};

/// Centres each column's observed values, scales them to length 1, and puts 0 in its gaps.
void to_unit_columns(View<float> columns, const Gaps& gaps);

}  // namespace loadstone
