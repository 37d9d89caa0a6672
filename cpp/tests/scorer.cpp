// Scores in float32, and the kernels for few rows.
#include <array>

#include "linalg/multiply.hpp"
#include "passes/few_rows.hpp"
#include "support.hpp"

namespace {

/// Rows of floats about a mean, and their scores by plain loops.
struct FloatRows {
  Standardization z;
  Matrix<float> cells;
  Table weights, expected;

  FloatRows(Index n, Index p, Index k, double mean, Order order = Order::row_major)
      : z{Vector(p, mean + 0.3), Vector(p, 0.7), Vector(p, 0.01), Vector(p, 0.5)},
        cells(n, p, order),
        weights(normal_table(p, k, 1)) {
    const Table noise = normal_table(n, p);
    const Table standardized = table_of(n, p, [&](Index i, Index j) {
      cells(i, j) = static_cast<float>(mean + noise(i, j));
      return (cells(i, j) - z.center[j]) * 0.7 + 0.01;
    });
    scale_columns(weights.view(), Vector(k, 1 / std::sqrt(p)));
    expected = product(standardized.view(), weights.view());
  }

  DenseSource source() const { return dense_source(cells.view()); }
};

}  // namespace

TEST_CASE("float32 scores are accurate for any shape, order and mean") {
  using Shape = std::array<Index, 3>;
  for (const auto [n, p, k] :
       {Shape{1, 3, 2}, {2, 70, 67}, {9, 1031, 5}, {53, 17, 1}, {401, 131, 50}})
    for (const Order order : {Order::row_major, Order::column_major})
      for (const double mean : {0.0, 1e6}) {
        const FloatRows rows(n, p, k, mean, order);
        Scorer scorer(rows.z, rows.weights.view());
        if (mean == 0) scorer.fold_standardization();
        for (const Order out : {Order::row_major, Order::column_major}) {
          Matrix<float> scores(n, k, out);
          CHECK(scorer.score_in_float(rows.source(), scores.view()));
          CHECK(gap(Table::copy_of(scores.view()), rows.expected) < 1e-5);
        }
      }
}

TEST_CASE("one row is scored in float32") {
  for (const Index k : {1, 13, 49, 131}) {
    FloatRows row(1, 523, k, 1e6);
    const Scorer scorer(row.z, row.weights.view());
    Matrix<float> scores(1, k);
    CHECK(scorer.score_row(&row.cells(0, 0), &scores(0, 0)));
    CHECK(gap(Table::copy_of(scores.view()), row.expected) < 1e-5);
    row.cells(0, 522) = NAN;
    CHECK(!scorer.score_row(&row.cells(0, 0), &scores(0, 0)));
  }
}

TEST_CASE("float32 scores do not depend on the threads, and any overflow is reported") {
  FloatRows rows(3000, 100, 40, 0);
  Matrix<float> alone(3000, 40), shared(3000, 40);
  const Scorer scorer(rows.z, rows.weights.view());
  CHECK(scorer.score_in_float(rows.source(), alone.view(), 1));
  CHECK(scorer.score_in_float(rows.source(), shared.view(), 3));
  CHECK(gap(Table::copy_of(alone.view()), Table::copy_of(shared.view())) == 0);
  rows.cells(2999, 0) = 1e30f, rows.weights(0, 39) = 1e30;
  CHECK(!Scorer(rows.z, rows.weights.view()).score_in_float(rows.source(), shared.view(), 3));
}

TEST_CASE("a product of few rows covers every column, in either order") {
  for (const Index n : {1, 2, 3, 5, 13, 16, 17, 31})
    for (const Index k : {15, 16, 23, 67})
      for (const Order order : {Order::row_major, Order::column_major}) {
        const Table a = Table::copy_of(normal_table(n, 37).view(), Order::row_major);
        const Table b = Table::copy_of(normal_table(37, k, 1).view(), order);
        Table c = Table::zeros(n, k, Order::row_major);
        multiply_add(a.view(), b.view(), c.view());
        CHECK(gap(c, product(a.view(), b.view())) < 1e-12);
        if (order == Order::row_major) continue;
        const Table centered = table_of(n, 37, [&](Index i, Index j) { return a(i, j) - a(0, j); });
        project_few_rows<double>(a.view(), &a(0, 0), b.view(), c.view());
        CHECK(gap(c, product(centered.view(), b.view())) < 1e-12);
      }
}
