// This parametric bootstrap gives the distribution of the discrepancy when the model is true.
#include <cmath>

#include "data/checks.hpp"
#include "linalg/lapack.hpp"
#include "resampling/engine.hpp"
#include "resampling/simulated_data.hpp"

namespace loadstone {

Vector null_discrepancies(const Design& design, View<const double> population,
                          const FactorOptions& fit_options, const Draws& draws) {
  check_design(design, false);
  check_correlations(population);
  if (population.rows != design.cols)
    throw InputError("the population's matrix does not match the design");
  const SerialBlas serial;
  Vector discrepancies(std::max<Index>(draws.count, 0), std::nan(""));
  auto cholesky = Matrix<double>::copy_of(population);
  if (!lapack::cholesky(cholesky.view())) return discrepancies;
  FactorOptions options = fit_options;
  options.threads = 1;
  for_each_draw(draws, 1e7 + 1e3 * design.rows * design.cols, [&] {
    return [&, sample = SimulatedData(design)](Index draw, Random& random) mutable {
      sample.draw_normal(random, cholesky.view());
      try {
        const Matrix<double> r = sample.correlations();
        discrepancies[draw] =
            likelihood_discrepancy(r.view(), factor_analysis(r.view(), options).loadings.view());
      } catch (const InputError&) {  // The discrepancy stays NaN.
      }
    };
  });
  return discrepancies;
}

}  // namespace loadstone
