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

void simulate_wide_factors(const NullPlan& plan, const Draws& draws, View<double> simulated) {
  for_each_draw(draws, plan.cost(), [&] {
    return [&, null = NullMatrix<float>(plan)](Index draw, Random& random) mutable {
      const View<const float> gram = null.draw(random);
      auto values = wide_factor_eigenvalues(null.columns(), gram, simulated.rows, plan.convention);
      if (!values)
        values = factor_eigenvalues(dense_source(null.columns()), Missing::error, simulated.rows, 1,
                                    plan.convention);
      std::copy(values->begin(), values->end(), &simulated(0, draw));
    };
  });
}

template <class T>
void simulate(const NullPlan& plan, const Draws& draws, View<double> simulated) {
  for_each_draw(draws, plan.cost(), [&] {
    return [&, null = NullMatrix<T>(plan), eigenvalues = Eigenvalues<T>()](Index draw,
                                                                           Random& random) mutable {
      const View<T> matrix = null.draw(random);
      if (plan.factors) {
        mirror_lower_triangle(matrix);
        put_one_factor_communalities(matrix, plan.convention);
      }
      const std::span<const T> values = eigenvalues(matrix);
      for (Index rank = 0; rank < simulated.rows; ++rank)
        simulated(rank, draw) = values[rank] * plan.unit * plan.unit;
    };
  });
}

}  // namespace

Vector factor_eigenvalues(View<const double> correlations, Index ranks, Convention convention) {
  check_correlations(correlations);
  require_ranks(ranks, correlations.rows);
  const SerialBlas serial;
  auto reduced = Matrix<double>::copy_of(correlations);
  put_one_factor_communalities(reduced.view(), convention);
  Eigenvalues<double> eigenvalues;
  const std::span<const double> values = eigenvalues(reduced.view());
  return {values.begin(), values.begin() + ranks};
}

Vector factor_eigenvalues(const Source& source, Missing missing, Index ranks, int threads,
                          Convention convention) {
  require_ranks(ranks, source.cols());
  const SerialBlas serial;
  const PreparedData data = prepare_for_correlations(source, missing, threads);
  data.refuse_pairwise(missing);
  CorrelationOperator op(data, threads);
  ReducedSpectrum one_factor(op, {}, 1, 0), reduced(op, {}, ranks, 0);
  Vector psi(source.cols());
  if (convention == Convention::r) {
    Factors factor;
    extract(one_factor, {}, {}, factor);
    psi = uniquenesses_of(factor.loadings);
  } else {
    const Eigenpairs& first = one_factor.at(psi, Reduction::subtracted, 1e-6);
    const double variance = common_variance(first.values[0], source.cols());
    for (Index j = 0; j < source.cols(); ++j)
      psi[j] = 1 - variance * first.vectors(j, 0) * first.vectors(j, 0);
  }
  // An error of 1e-3 radians in the eigenvectors leaves only its square in the eigenvalues.
  Vector values = reduced.at(psi, Reduction::subtracted, 1e-3).values;
  values.resize(ranks);
  return values;
}

Matrix<double> null_eigenvalues(const Design& design, const NullOptions& options,
                                const Draws& draws) {
  check_design(design, options.permute);
  return null_eigenvalues(NullPlan(design, options), options.ranks, draws);
}

Matrix<double> null_eigenvalues(const NullPlan& plan, Index ranks, const Draws& draws) {
  const bool wide_factors = plan.factors && plan.sampler == NullPlan::Sampler::wide_columns;
  require_ranks(ranks, plan.order() - wide_factors);
  Matrix<double> simulated(ranks, std::max<Index>(draws.count, 0));

  if (wide_factors) {
    simulate_wide_factors(plan, draws, simulated.view());
    return simulated;
  }
  lapack::require_decomposable(plan.order());
  // Correlations need only float32. With unequal variances it would lose the small eigenvalues.
  const auto [min_sd, max_sd] = std::ranges::minmax(plan.column_sd);
  const bool equal_variances = max_sd - min_sd < 1e-4 * max_sd;
  (equal_variances ? simulate<float> : simulate<double>)(plan, draws, simulated.view());
  return simulated;
}

}  // namespace loadstone
