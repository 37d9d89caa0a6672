// Fits and scores from several threads at once.
#include <dlfcn.h>

#include "support.hpp"

TEST_CASE("threads share a source and a scorer") {
  const Index n = 3001, p = 101, k = 7;
  const Table x = Table::copy_of(normal_table(n, p).view(), Order::row_major),
              w = normal_table(p, k, 1);
  const Scorer scorer({Vector(p, 1), Vector(p, 2), Vector(p, 0), Vector(p, 0)}, w.view());
  const Table z = table_of(n, p, [&](Index i, Index j) { return 2 * (x(i, j) - 1); });
  const Table expected = product(z.view(), w.view());
  const DenseSource data = source(x);
  at_once(6, [&](int thread) {
    Table scores(n, k, thread % 3 ? Order::row_major : Order::column_major);
    if (thread % 3 == 2)
      for (Index i = 0; i < n; ++i) scorer.score_row(&x(i, 0), &scores(i, 0));
    else
      scorer.score(data, Missing::error, scores.view(), 2);
    CHECK(gap(scores, expected) < 1e-11);
  });
}

TEST_CASE("a scorer sums groups, and refuses bad shapes") {
  const Vector cells{1, 2, 3, 4, 5, 6}, weights{1, 1, 2};
  const std::vector<Index> groups{0, 1, 0};
  const Standardization z{{0, 0}, {1, 1}, {0, 0}, {0, 0}};
  const Scorer scorer(z, unit_matrix(2).view());
  const DenseSource data = dense_source(row_major(cells, 3, 2));
  const Table sums = scorer.group_sums(data, Missing::error, groups, weights, 2);
  CHECK(sums(1, 0) == 14);
  CHECK(sums(0, 1) == 3);
  Table scores(3, 3);
  CHECK_THROWS_AS(scorer.score(data, Missing::error, scores.view()), InputError);
  CHECK_THROWS_AS(Scorer(z, scores.view()), InputError);
}

TEST_CASE("fits from eight threads are right, and leave BLAS's limit as it was") {
  const auto limit = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "openblas_get_num_threads"));
  const int before = limit ? limit() : 0;
  const Table x = with_eigenvalues(300, 90, {9, 4, 1}), items = exact_cluster_rows(100, 10, 0.3);
  at_once(8, [&](int thread) {
    const PcaOptions options{.preparation = {.scale = {false}},
                             .components = 2,
                             .solver = static_cast<Solver>(thread % 5)};
    CHECK(pca(source(x), options).eigenvalues[1] == near(4));
    CHECK(gap(fa(source(items), {.extraction = {.factors = 2}}).rotated.loadings,
              two_clusters(10)) < 1e-4);
  });
  if (limit) CHECK(limit() == before);
}
