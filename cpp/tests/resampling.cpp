// Parallel analysis, the bootstrap, and the null distribution of a fit.
#include <numeric>

#include "support.hpp"

TEST_CASE("the thresholds of two variables are those of their correlation") {
  // The larger eigenvalue is 1 + |r|, and with four normal rows r is uniform.
  const ParallelAnalysis found =
      parallel_analysis(two_by_two(0.99).view(), 4, {.draws = {.count = 20'000}});
  CHECK(found.observed[0] == near(1.99));
  CHECK(found.means[0] == near(1.5, 0.004));
  CHECK(found.thresholds[0] == near(1.95, 0.002));
  CHECK(found.retained == 1);
  const ParallelAnalysis close = parallel_analysis(two_by_two(0.95).view(), 4);
  CHECK(close.least_plausible == 0);
  CHECK(close.most_plausible == 1);
}

TEST_CASE("parallel analysis finds two planted dimensions, under every null") {
  const Table tall = exact_cluster_rows(200, 10, 0.2), wide = cluster_rows(normal_table(40, 92), 0);
  Table gapped = Table::copy_of(tall.view());
  for (Index i = 0; i < 200; i += 9) gapped(i, i % 10) = NAN;
  const Table latent = cluster_rows(normal_table(1000, 12), 0);
  const Table items = table_of(
      1000, 10, [&](Index i, Index j) { return (latent(i, j) > -0.5) + (latent(i, j) > 0.5); });
  for (RetentionModel model : {RetentionModel::components, RetentionModel::factors}) {
    for (bool permute : {false, true}) {
      ParallelOptions options{
          .model = model, .draws = {.count = 20, .threads = 3}, .permute = permute};
      for (const Table* x : {&tall, &wide, &std::as_const(gapped)})
        CHECK(parallel_analysis(source(*x), options).retained == 2);
      options.missing = Missing::listwise;
      CHECK(parallel_analysis(source(gapped), options).retained == 2);
      options.correlation = CorrelationMethod::polychoric;
      CHECK(parallel_analysis(source(items), options).retained == 2);
    }
    CHECK(parallel_analysis(cluster_correlations(10, 0.2).view(), 200, {.model = model}).retained ==
          2);
  }
  const ParallelAnalysis very_wide =
      parallel_analysis(source(cluster_rows(normal_table(30, 712), 0)),
                        {.model = RetentionModel::factors, .draws = {.count = 4}});
  CHECK(very_wide.retained == 2);
  CHECK(very_wide.observed.size() == 12);
}

TEST_CASE("NEST finds two planted factors, in rows and in a matrix") {
  const NestOptions options{.draws = {.count = 100, .threads = 3}};
  const Nest found = nest(source(exact_cluster_rows(200, 10, 0.2)), options);
  CHECK(found.factors == 2);
  CHECK(found.p_values.size() == 3);
  CHECK(nest(cluster_correlations(10, 0.2).view(), {.rows = 200, .cols = 10}).factors == 2);
  CHECK(nest(unit_matrix(4).view(), {.rows = 200, .cols = 4}).factors == 0);
  CHECK_THROWS_AS(nest(source(normal_table(4, 4))), InputError);
  CHECK_THROWS_AS(nest(source(normal_table(20, 4)), {.quantile = 1}), InputError);
  CHECK_THROWS_AS(nest(unit_matrix(4).view(), {.rows = 200, .cols = 5}), InputError);
}

TEST_CASE("draws do not depend on the threads, and keep the data's variances") {
  const Table x = with_eigenvalues(100, 30, {9, 4, 1});
  ParallelOptions options{.scale = false, .draws = {.count = 200, .threads = 1}};
  const ParallelAnalysis alone = parallel_analysis(source(x), options);
  options.draws.threads = 4;
  CHECK(parallel_analysis(source(x), options).thresholds == alone.thresholds);
  CHECK(std::reduce(alone.means.begin(), alone.means.end()) == near(14, 1e-5));
}

TEST_CASE("an exception from the progress call stops the draws") {
  const Draws draws{
      .count = 1'000'000, .threads = 2, .progress = [](Index) { throw std::range_error("stop"); }};
  CHECK_THROWS_AS(null_eigenvalues({.rows = 200, .cols = 100}, {.ranks = 1}, draws),
                  std::range_error);
}

TEST_CASE("the bootstrap's replicates scatter about the loadings") {
  const Table x = cluster_rows(normal_table(2000, 10), 0.3), loadings = two_clusters(8);
  const Recipe factors{.fit = FactorOptions{.factors = 2},
                       .rotation = usual_rotation(RotationMethod::oblimin)};
  const Recipe components{.fit = PcaOptions{.components = 2},
                          .method = CorrelationMethod::spearman,
                          .rotation = RotationOptions{}};
  for (const Recipe& recipe : {factors, components}) {
    const Table found = bootstrap(source(x), recipe, loadings.view(), {.count = 12, .threads = 3});
    REQUIRE(found.cols() == 13);
    const Table expected = table_of(16, 13, [&](Index i, Index) { return loadings(i % 8, i / 8); });
    CHECK(gap(Table::copy_of(found.view().row_block({0, 16})), expected) < 0.25);
    CHECK(found(0, 1) != found(0, 2));
  }
}

TEST_CASE("resampling refuses bad shapes and options") {
  const Table x = normal_table(20, 4), r = unit_matrix(4);
  for (const ParallelOptions& bad :
       std::vector<ParallelOptions>{{.quantile = 1},
                                    {.quantile = NAN},
                                    {.draws = {.count = 0}},
                                    {.draws = {.count = -1}},
                                    {.scale = false, .correlation = CorrelationMethod::spearman}})
    CHECK_THROWS_AS(parallel_analysis(source(x), bad), InputError);
  CHECK_THROWS_AS(parallel_analysis(r.view(), 0), InputError);
  CHECK_THROWS_AS(parallel_analysis(r.view(), 20, {.permute = true}), InputError);
  CHECK_THROWS_AS(parallel_analysis(x.view(), 20), InputError);
  const Design never_varies{
      .rows = 9, .cols = 2, .method = CorrelationMethod::polychoric, .thresholds = {{0}, {40}}};
  CHECK_THROWS_AS(null_eigenvalues(never_varies, {.ranks = 1}, {}), InputError);
  CHECK_THROWS_AS(bootstrap(source(x), {.fit = PcaOptions{}}, two_clusters(6).view(), {}),
                  InputError);
}
