// The test of a factor model.
#include "support.hpp"

TEST_CASE("normal rows give the statistic the moments of χ²") {
  const Table x = cluster_rows(normal_table(20'000, 10), 0.3);
  const DenseSource rows = source(x);
  const Solution fit = fa(rows, {.extraction = {.factors = 2}});
  const View<const double> r = fit.correlations.matrix.view(), a = fit.unrotated.loadings.view();
  const FitTest test = test_fit(r, a, &rows, {.threads = 3});
  // Two factors of eight variables leave 13 degrees of freedom.
  CHECK(test.null_mean == near(13, 0.05));
  CHECK(test.null_variance == near(26, 0.15));
  CHECK(test.kurtosis == near(3, 0.05));
  CHECK(test_fit(r, a, &rows, {.threads = 1}).null_variance == near(test.null_variance));
  CHECK(std::isnan(test_fit(r, a, nullptr).null_mean));
  CHECK_THROWS_AS(test_fit(r, a.row_block({0, 7}), &rows), InputError);
}
