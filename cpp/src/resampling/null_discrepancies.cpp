// What a factor model's discrepancy looks like when the model is true.
#include <cmath>

#include "data/checks.hpp"
#include "linalg/lapack.hpp"
#include "resampling/engine.hpp"
#include "resampling/simulated_data.hpp"

namespace loadstone {

Vector null_discrepancies(const Design& design, View<const double> population,
                          const FactorOptions& given, const Draws& draws) {
  check(design, false);
  check_correlations(population);
  if (population.rows != design.cols)
    throw InputError("the population's matrix does not match the design");
  const SerialBlas serial;
  Vector found(std::max<Index>(draws.count, 0), std::nan(""));
  auto root = Matrix<double>::copy_of(population);
  if (!lapack::cholesky(root.view())) return found;
  FactorOptions options = given;
  options.threads = 1;
  for_each_draw(draws, 1e7 + 1e3 * design.rows * design.cols, [&] {
    return [&, table = SimulatedData(design)](Index draw, Random& random) mutable {
      table.draw_normal(random, root.view());
      try {
        const Matrix<double> r = table.correlations();
        found[draw] =
            likelihood_discrepancy(r.view(), factor_analysis(r.view(), options).loadings.view());
      } catch (const InputError&) {  // it stays NaN
      }
    };
  });
  return found;
}

}  // namespace loadstone
