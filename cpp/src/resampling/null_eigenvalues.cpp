// The eigenvalues that parallel analysis compares.
#include "data/checks.hpp"
#include "factor/correlation_operator.hpp"
#include "factor/extraction.hpp"
#include "linalg/eigenvalues.hpp"
#include "linalg/lapack.hpp"
#include "passes/prepared_data.hpp"
#include "resampling/engine.hpp"
#include "resampling/null_matrix.hpp"
#include "resampling/one_factor.hpp"

namespace loadstone {
namespace {

void require_ranks(Index ranks, Index most) {
  if (ranks < 1 || ranks > most) throw InputError("there are not that many eigenvalues");
}

void simulate_wide_factors(const NullPlan& plan, const Draws& draws, View<double> found) {
  for_each_draw(draws, plan.cost(), [&] {
    return [&, null = NullMatrix<float>(plan)](Index draw, Random& random) mutable {
      const View<const float> gram = null.draw(random);
      auto values = wide_factor_eigenvalues(null.columns(), gram, found.rows);
      if (!values)
        values = factor_eigenvalues(dense_source(null.columns()), Missing::error, found.rows, 1);
      std::copy(values->begin(), values->end(), &found(0, draw));
    };
  });
}

template <class T>
void simulate(const NullPlan& plan, const Draws& draws, View<double> found) {
  for_each_draw(draws, plan.cost(), [&] {
    return [&, null = NullMatrix<T>(plan), eigenvalues = Eigenvalues<T>()](Index draw,
                                                                           Random& random) mutable {
      const View<T> matrix = null.draw(random);
      if (plan.factors) {
        mirror_lower_triangle(matrix);
        put_one_factor_communalities(matrix);
      }
      const std::span<const T> values = eigenvalues(matrix);
      for (Index rank = 0; rank < found.rows; ++rank)
        found(rank, draw) = values[rank] * plan.unit * plan.unit;
    };
  });
}

}  // namespace

Vector factor_eigenvalues(View<const double> correlations, Index ranks) {
  check_correlations(correlations);
  require_ranks(ranks, correlations.rows);
  const SerialBlas serial;
  auto reduced = Matrix<double>::copy_of(correlations);
  put_one_factor_communalities(reduced.view());
  Eigenvalues<double> eigenvalues;
  const std::span<const double> values = eigenvalues(reduced.view());
  return {values.begin(), values.begin() + ranks};
}

Vector factor_eigenvalues(const Source& source, Missing missing, Index ranks, int threads) {
  require_ranks(ranks, source.cols());
  const SerialBlas serial;
  const PreparedData data = prepare_for_correlations(source, missing, threads);
  data.refuse_pairwise(missing);
  CorrelationOperator op(data, threads);
  ReducedSpectrum one(op, {}, 1, 0), many(op, {}, ranks, 0);
  Factors factor;
  extract(one, {}, {}, factor);
  const Vector psi = uniquenesses_of(factor.loadings);
  Vector values = many.at(psi, Reduction::subtracted, 1e-3).values;  // whose error is the square
  values.resize(ranks);
  return values;
}

Matrix<double> null_eigenvalues(const Design& design, const NullOptions& options,
                                const Draws& draws) {
  check(design, options.permute);
  const NullPlan plan(design, options);
  const bool wide_factors = plan.factors && plan.way == NullPlan::Way::wide_columns;
  require_ranks(options.ranks, plan.order() - wide_factors);
  Matrix<double> found(options.ranks, std::max<Index>(draws.count, 0));

  if (wide_factors) {
    simulate_wide_factors(plan, draws, found.view());
    return found;
  }
  lapack::require_decomposable(plan.order());
  // float32 is ample for correlations. Beside one large variance, it would lose what the others
  // add.
  const auto [least, most] = std::minmax_element(plan.column_sd.begin(), plan.column_sd.end());
  (*most - *least < 1e-4 * *most ? simulate<float> : simulate<double>)(plan, draws, found.view());
  return found;
}

}  // namespace loadstone
