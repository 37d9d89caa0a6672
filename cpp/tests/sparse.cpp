// The float32 products of sparse data, and the selection of its columns.
#include "sparse/select_indices.hpp"
#include "support.hpp"

namespace {

/// Counts in float32, with lines that range from empty to full.
template <class Integer>
struct FloatCounts {
  Table dense;
  std::vector<Integer> starts{0}, indices;
  std::vector<float> values;
  SparseView view;

  FloatCounts(Index n, Index p, Order order) {
    std::mt19937 random(2);
    dense = table_of(n, p, [&](Index i, Index j) {
      return i % 97 == 0 || random() % (1 + j % 9) ? 0.0 : 1.0 + random() % (2 + 40 / (j + 1));
    });
    const Cellview lines = order == Order::row_major ? dense.view() : dense.view().transposed();
    for (Index i = 0; i < lines.rows; ++i) {
      for (Index j = 0; j < lines.cols; ++j)
        if (lines(i, j) != 0) indices.push_back(j), values.push_back(lines(i, j));
      starts.push_back(values.size());
    }
    indices.shrink_to_fit(), values.shrink_to_fit();
    constexpr CellType type = cell_type_of<Integer>();
    view = {n,
            p,
            order,
            std::ssize(values),
            {values.data(), CellType::float32},
            {indices.data(), type},
            {starts.data(), type}};
  }
};

template <class Integer>
void check_float_fit(Index n, Index p, Index k, Order order) {
  const FloatCounts<Integer> counts(n, p, order);
  PcaOptions options{.preparation = {.scale = {false}}, .components = k, .threads = 3};
  const Pca exact = pca(source(counts.dense), options);
  options.solver = Solver::lanczos;
  const Pca fit = pca(*sparse_source(counts.view), options);
  CHECK(fit.solver == Solver::lanczos);
  for (Index j = 0; j < k; ++j) CHECK(fit.eigenvalues[j] == near(exact.eigenvalues[j], 1e-4));
  const Table centered = table_of(
      n, p, [&](Index i, Index j) { return counts.dense(i, j) - exact.standardization.center[j]; });
  CHECK(gap(product(centered.view(), fit.eigenvectors.view()), fit.scores) < 1e-2);
  CHECK(gap(fit.distances, exact.distances) < 1e-6);
}

}  // namespace

TEST_CASE("float32 sparse products, by lines and by windows") {
  for (Order order : {Order::row_major, Order::column_major}) {
    check_float_fit<std::int32_t>(9001, 90, 3, order);
    check_float_fit<std::int64_t>(90, 2501, 3, order);
  }
  // So many scores are computed in float32, in rows of several vectors.
  check_float_fit<std::int32_t>(2001, 171, 35, Order::row_major);
  check_float_fit<std::int64_t>(2001, 171, 35, Order::column_major);
}

TEST_CASE("selected columns of a sparse matrix") {
  FloatCounts<std::int64_t> counts(9001, 90, Order::row_major);
  const std::vector<Index> kept{0, 8, 9, 89};
  const IndexSelection selection(counts.view, kept, 3);
  const std::vector<Index>& starts = selection.starts();
  std::vector<std::int32_t> indices(starts.back());
  std::vector<float> values(starts.back());
  selection.copy(indices.data(), values.data());
  Table copy = Table::zeros(9001, 4);
  for (Index i = 0; i < 9001; ++i)
    for (Index entry = starts[i]; entry < starts[i + 1]; ++entry)
      copy(i, indices[entry]) = values[entry];
  CHECK(gap(copy, table_of(9001, 4, [&](Index i, Index j) { return counts.dense(i, kept[j]); })) ==
        0);

  CHECK_THROWS_AS(IndexSelection(counts.view, std::vector<Index>{3, 3}, 1), InputError);
  counts.indices.back() = 90;
  CHECK_THROWS_AS(IndexSelection(counts.view, kept, 3), InputError);
}
