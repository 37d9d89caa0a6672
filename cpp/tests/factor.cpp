// Correlations, extraction, rotation and factor scores.
#include "factor/score_weights.hpp"
#include "rotation/rotate.hpp"
#include "support.hpp"

namespace {

constexpr ScoreMethod score_methods[] = {ScoreMethod::regression, ScoreMethod::bartlett,
                                         ScoreMethod::anderson, ScoreMethod::tenberge};

/// Of scores whose means are zero.
Table score_covariance(const Table& scores) {
  Table sums = crossed(scores, scores);
  scale_columns(sums.view(), Vector(sums.cols(), 1.0 / (scores.rows() - 1)));
  return sums;
}

}  // namespace

TEST_CASE("Pearson's and Spearman's correlations") {
  CHECK(gap(correlation(source(exact_cluster_rows(50, 8, 0.3))).matrix,
            cluster_correlations(8, 0.3)) < 1e-12);
  // The complete rows' ranks differ by 1, 1, 1, 1 and 0, so ρ = 1 − 6·4/(5·24).
  const Vector cells{1, 20, 2, 10, 3, 400, 4, 30, 5, 5000, 6, NAN};
  const Correlation ranks =
      correlation(dense_source(row_major(cells, 6, 2)), CorrelationMethod::spearman);
  CHECK(ranks.matrix(0, 1) == near(0.8));
  CHECK(ranks.pair_counts(0, 1) == 5);
}

TEST_CASE("a pair that is never observed together") {
  // One factor with loadings of 0.6 is determined by the other pairs, whatever stands in this one.
  Table r = table_of(6, 6, [](Index i, Index j) { return i == j ? 1 : i + j == 1 ? -0.9 : 0.36; });
  Table counts = table_of(6, 6, [](Index i, Index j) { return i + j == 1 ? 0 : 500; });
  const Factors fit = factor_analysis(r.view(), {.pair_counts = counts.view()});
  for (Index i = 0; i < 6; ++i) CHECK(fit.loadings(i, 0) == near(0.6, 1e-5));
  CHECK(fit.blended(0, 1) == near(0.36, 1e-5));

  for (Index i = 1; i < 6; ++i) counts(i, 0) = counts(0, i) = 0;
  CHECK_THROWS_AS(factor_analysis(r.view(), {.pair_counts = counts.view()}), InputError);
  CHECK_THROWS_AS(factor_analysis(r.view(), {.pair_counts = counts.view().col_block({0, 5})}),
                  InputError);
}

TEST_CASE("latent correlations") {
  // Cut at their medians, two normal variables agree with probability 1/2 + asin(ρ)/π.
  const Table items = table_of(600, 2, [](Index i, Index j) { return (i % 2) ^ (j && i >= 400); });
  CHECK(correlation(source(items), CorrelationMethod::polychoric).matrix(0, 1) == near(0.5, 1e-6));

  Table x = cluster_rows(normal_table(5000, 12), 0.3);
  for (Index j = 0; j < 10; ++j)
    for (Index i = 0; i < 5000; ++i)
      x(i, j) = (i + j) % 31 == 0 ? NAN
                : j % 3           ? std::clamp(std::round(x(i, j)), -2.0, 1.0)
                                  : x(i, j);
  const Correlation mixed = correlation(source(x), CorrelationMethod::mixed, Missing::pairwise, 3);
  CHECK(gap(mixed.matrix, cluster_correlations(10, 0.3)) < 0.07);
  CHECK_THROWS_AS(correlation(source(x), CorrelationMethod::polychoric), InputError);
  CHECK_THROWS_AS(correlation(source(x), CorrelationMethod::pearson, Missing::iterative),
                  InputError);
}

TEST_CASE("every extraction recovers a model that is true") {
  for (Index p : {8, 260}) {
    const Table r = cluster_correlations(p, 0.3);
    for (Extraction extraction :
         {Extraction::minres, Extraction::maximum_likelihood, Extraction::principal_axis}) {
      const Solution fit =
          fa(r.view(), 0, {.extraction = {.factors = 2, .extraction = extraction}});
      CHECK(fit.unrotated.converged);
      CHECK(gap(fit.rotated.loadings, two_clusters(p)) < 1e-4);
      CHECK(fit.rotated.factor_correlations(0, 1) == near(0.3, 1e-4));
      CHECK(fit.uniquenesses[0] == near(0.36, 1e-5));
      CHECK(likelihood_discrepancy(r.view(), fit.unrotated.loadings.view()) < 1e-7);
    }
  }
}

TEST_CASE("singular and indefinite matrices") {
  const Vector impossible{1, 0.9, 0.9, 0.9, 1, -0.5, 0.9, -0.5, 1},
      twins{1, 1, 0.5, 1, 1, 0.5, 0.5, 0.5, 1};
  CHECK(fa(row_major(impossible, 3, 3), 0).unrotated.smoothed.rows() == 3);
  const Solution singular = fa(row_major(twins, 3, 3), 0);
  CHECK(singular.unrotated.dependent == std::vector<Index>{0, 1});
  CHECK(singular.inverted_model);
}

TEST_CASE("each method's scores have the property that defines it") {
  const Table x = exact_cluster_rows(100, 10, 0.3), r = cluster_correlations(10, 0.3);
  for (ScoreMethod method : score_methods) {
    const Solution fit = fa(source(x), {.extraction = {.factors = 2}, .scores = method});
    const Table &l = fit.rotated.loadings, &phi = fit.rotated.factor_correlations;
    const Table covariance = score_covariance(fit.scores);
    CHECK(gap(crossed(fit.weights, crossed(r, fit.weights)), covariance) < 1e-10);
    if (method == ScoreMethod::regression)
      CHECK(gap(crossed(r, fit.weights), product(l.view(), phi.view())) < 1e-10);
    if (method == ScoreMethod::bartlett)
      CHECK(gap(crossed(fit.weights, l), unit_matrix(2)) < 1e-10);
    if (method == ScoreMethod::anderson) CHECK(gap(covariance, unit_matrix(2)) < 1e-10);
    if (method == ScoreMethod::tenberge) CHECK(gap(covariance, phi) < 1e-10);
  }
}

TEST_CASE("wide rows give the factors of their matrix, and scores") {
  const Table x = cluster_rows(normal_table(60, 302), 0.3);
  const SolutionOptions options{.extraction = {.factors = 2}, .scores = ScoreMethod::tenberge};
  const Solution wide = fa(source(x), options);
  const Solution dense = fa(correlation(source(x)).matrix.view(), 60, options);
  CHECK(wide.inverted_model);
  CHECK(gap(wide.rotated.loadings, dense.rotated.loadings) < 1e-4);
  CHECK(gap(wide.weights, dense.weights) < 1e-4);
  CHECK(gap(score_covariance(wide.scores), wide.rotated.factor_correlations) < 1e-9);
}

TEST_CASE("a row that deletion leaves out has no scores") {
  Table x = exact_cluster_rows(100, 10, 0.3);
  x(4, 2) = NAN;
  for (Missing missing : {Missing::pairwise, Missing::listwise, Missing::mean}) {
    const Solution fit =
        fa(source(x), {.extraction = {.factors = 2}, .rotation = {}, .missing = missing});
    CHECK(fit.rows_used == (missing == Missing::listwise ? 99 : 100));
    CHECK(std::isnan(fit.scores(4, 1)) == (missing != Missing::mean));
    CHECK(std::isfinite(fit.scores(5, 1)));
  }
}

TEST_CASE("every rotation finds a simple structure, and keeps the common variance") {
  using enum RotationMethod;
  const Table simple = two_clusters(10);
  const Vector turn{0.8, 0.6, -0.6, 0.8};
  const Table a = product(simple.view(), row_major(turn, 2, 2));
  for (RotationMethod method :
       {varimax, promax, crawford_ferguson, oblimin, geomin, bifactor, target}) {
    RotationOptions options = usual_rotation(method);
    options.target = simple.view();
    options.threads = 3;
    const Rotation found = rotate(a.view(), options);
    CHECK(found.converged);
    if (method != bifactor) CHECK(gap(found.loadings, simple) < 1e-4);
    const Table structure = product(found.loadings.view(), found.factor_correlations.view());
    CHECK(gap(product(structure.view(), found.loadings.view().transposed()),
              product(a.view(), a.view().transposed())) < 1e-10);
  }
  // R's algorithm stalls on so pure a structure, but what it gives is still a rotation.
  const Rotation as_r = rotate(a.view(), {.starts = 1, .varimax_as_r = true});
  CHECK(gap(crossed(as_r.matrix, as_r.matrix), unit_matrix(2)) < 1e-12);
  CHECK(gap(product(a.view(), as_r.matrix.view()), as_r.loadings) < 1e-12);
}

TEST_CASE("factor analysis and rotation refuse bad shapes and options") {
  const Table x = exact_cluster_rows(30, 6, 0), r = cluster_correlations(6, 0), l = two_clusters(6);
  for (Index factors : {-1, 0, 6})
    CHECK_THROWS_AS(fa(source(x), {.extraction = {.factors = factors}}), InputError);
  CHECK_THROWS_AS(fa(r.view(), 2), InputError);
  CHECK_THROWS_AS(fa(x.view(), 30), InputError);
  CHECK_THROWS_AS(fa(Cellview{nullptr, 3, 3}, 30), InputError);
  for (const auto& [i, j, value] :
       {std::tuple{0, 1, 0.2}, {2, 2, 4.0}, {3, 1, NAN}, {0, 0, HUGE_VAL}}) {
    Table bad = Table::copy_of(r.view());
    bad(i, j) = value;
    CHECK_THROWS_AS(fa(bad.view(), 30), InputError);
  }
  using enum RotationMethod;
  for (const RotationOptions& bad :
       std::vector<RotationOptions>{{.method = promax},
                                    {.method = geomin},
                                    {.method = crawford_ferguson, .parameter = 2},
                                    {.method = oblimin, .parameter = NAN},
                                    {.method = target},
                                    {.starts = 0}})
    CHECK_THROWS_AS(rotate(l.view(), bad), InputError);
  CHECK_THROWS_AS(rotate(l.view().transposed()), InputError);
}

TEST_CASE("the basis scores times the mixing matrix are the rotated scores") {
  const Table x = cluster_rows(normal_table(200, 10), 0.3);
  for (ScoreMethod method : score_methods) {
    SolutionOptions options;
    options.extraction.factors = 2;
    options.scores = method;
    const Table expected = fa(source(x), options).scores;
    options.row_scores = RowScores::basis;
    const Solution fit = fa(source(x), options);
    const Table mixing =
        score_mixing(method, fit.basis.with_loadings.view(), fit.basis.covariance.view(),
                     fit.rotated.matrix.view(), fit.rotated.factor_correlations.view());
    CHECK(fit.scores.rows() == 0);
    CHECK(gap(product(fit.basis.scores.view(), mixing.view()), expected) < 1e-12);
  }
}

TEST_CASE("each rotation criterion's gradient matches finite differences") {
  using enum RotationMethod;
  for (const auto& [p, k] : {std::pair<Index, Index>{7, 3}, {70, 2}}) {
    Table a = normal_table(p, k), pattern = normal_table(p, k, 1), gradient(p, k), unused(p, k);
    scale_columns(a.view(), Vector(k, 0.4));
    pattern(1, 1) = NAN;
    Vector scratch(p + k);
    for (const auto& [method, parameter] : {std::pair{varimax, 0.0},
                                            {crawford_ferguson, 0.0},
                                            {crawford_ferguson, 0.2},
                                            {oblimin, 0.0},
                                            {oblimin, -0.4},
                                            {geomin, 0.01},
                                            {bifactor, 0.0},
                                            {target, 0.0}}) {
      const Criterion criterion =
          criterion_of({.method = method, .parameter = parameter, .target = pattern.view()});
      criterion(a.view(), gradient.view(), scratch.data());
      const Table differences = table_of(p, k, [&](Index i, Index j) {
        const auto value_at = [&](double step) {
          Table moved = Table::copy_of(a.view());
          moved(i, j) += step;
          return criterion(moved.view(), unused.view(), scratch.data());
        };
        return (value_at(1e-6) - value_at(-1e-6)) / 2e-6;
      });
      CHECK(gap(gradient, differences) < 1e-7);
    }
  }
}
