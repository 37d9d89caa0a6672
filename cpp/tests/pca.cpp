// Every route and every kind of storage, weights, and missing cells.
#include "data/memory.hpp"
#include "support.hpp"

namespace {

const Vector spectrum{9, 4, 2, 1, 0.5, 0.25};
constexpr Solver solvers[] = {Solver::automatic, Solver::covariance, Solver::gram, Solver::lanczos,
                              Solver::qr};

PcaOptions unscaled(Index components, Solver solver = Solver::automatic) {
  return {
      .preparation = {.scale = {false}}, .components = components, .solver = solver, .threads = 3};
}

void check_spectrum(const Pca& fit, double tolerance) {
  const Index n = fit.scores.rows(), p = fit.eigenvectors.rows();
  for (Index j = 0; j < fit.eigenvectors.cols(); ++j) {
    CHECK(fit.eigenvalues[j] == near(spectrum[j], tolerance));
    double along = 0, scored = 0;
    for (Index i = 0; i < p; ++i) along += fit.eigenvectors(i, j) * cosine(p, i, j + 1);
    for (Index i = 0; i < n; ++i) scored += fit.scores(i, j) * cosine(n, i, j + 1);
    CHECK(std::abs(along) == near(1, tolerance));
    CHECK(scored * along == near(std::sqrt((n - 1) * spectrum[j]), tolerance));
  }
}

/// Each score column is Z·v, ZᵀZ·v = (n − 1)·λ·v, and the vectors are orthonormal.
void check_eigenpairs(const Table& x, const Pca& fit) {
  const Index n = x.rows(), k = fit.eigenvectors.cols();
  Vector means(x.cols());
  for (Index j = 0; j < x.cols(); ++j)
    for (Index i = 0; i < n; ++i) means[j] += x(i, j) / n;
  const Table z = table_of(n, x.cols(), [&](Index i, Index j) { return x(i, j) - means[j]; });
  const double size = fit.eigenvalues[0];
  CHECK(gap(product(z.view(), fit.eigenvectors.view()), fit.scores) < 1e-6 * std::sqrt(size));
  const Table stretched = table_of(x.cols(), k, [&](Index i, Index j) {
    return (n - 1) * fit.eigenvalues[j] * fit.eigenvectors(i, j);
  });
  CHECK(gap(crossed(z, fit.scores), stretched) < 1e-6 * n * size);
  CHECK(gap(crossed(fit.eigenvectors, fit.eigenvectors), unit_matrix(k)) < 1e-9);
}

/// Small counts, mostly zero, which every cell type holds exactly.
Table counts(Index n, Index p) {
  std::mt19937 random(1);
  return table_of(
      n, p, [&](Index, Index j) { return random() % 8 ? 0.0 : 1 + random() % (2 + 60 / (j + 1)); });
}

template <class Integer>
struct Sparse {
  std::vector<Integer> starts{0}, indices;
  Vector values;
  SparseView view;

  Sparse(const Table& x, Order order) {
    const Cellview lines = order == Order::row_major ? x.view() : x.view().transposed();
    for (Index i = 0; i < lines.rows; ++i) {
      for (Index j = 0; j < lines.cols; ++j)
        if (lines(i, j) != 0) indices.push_back(j), values.push_back(lines(i, j));
      starts.push_back(values.size());
    }
    constexpr CellType type = cell_type_of<Integer>();
    view = {x.rows(),
            x.cols(),
            order,
            std::ssize(values),
            {values.data()},
            {indices.data(), type},
            {starts.data(), type}};
  }
};

}  // namespace

TEST_CASE("every route finds a planted spectrum, in either order and precision") {
  for (const auto& [n, p] : {std::pair<Index, Index>{9, 7}, {203, 37}, {37, 203}, {700, 130}}) {
    const Table x = with_eigenvalues(n, p, spectrum);
    for (Order order : {Order::column_major, Order::row_major}) {
      for (Solver solver : solvers) {
        INFO(n, " by ", p, ", solver ", static_cast<int>(solver));
        check_spectrum(pca(source(Table::copy_of(x.view(), order)), unscaled(3, solver)), 1e-9);
        const auto single = Matrix<float>::copy_of(x.view(), order);
        check_spectrum(pca(dense_source(single.view()), unscaled(3, solver)), 1e-4);
      }
    }
  }
}

TEST_CASE("passes that are large enough to share among threads") {
  for (const auto& [n, p] : {std::pair<Index, Index>{12'001, 101}, {101, 12'001}, {801, 401}}) {
    const Table x = with_eigenvalues(n, p, spectrum);
    const auto single = Matrix<float>::copy_of(x.view(), Order::row_major);
    for (Solver solver : {Solver::automatic, Solver::lanczos, Solver::qr})
      check_spectrum(pca(source(x), unscaled(5, solver)), 1e-9);
    check_spectrum(pca(dense_source(single.view()), unscaled(5)), 1e-4);
  }
}

TEST_CASE("all components, a share of the variance, and a ready matrix") {
  const Table x = with_eigenvalues(90, 80, spectrum);
  const Pca all = pca(source(x), unscaled(0));
  REQUIRE(all.eigenvalues.size() == 80);
  CHECK(all.eigenvalues[6] == 0);
  CHECK(all.total_variance == near(16.75));
  PcaOptions share = unscaled(0);
  share.variance_share = 0.75;  // 13/16.75 is the first to pass it
  CHECK(pca(source(x), share).eigenvalues.size() == 2);
  const Covariance moments = covariance(source(x));
  CHECK(moments.means[7] == near(3));
  const Pca of_matrix = pca_of_matrix(moments.matrix.view(), 90, unscaled(4));
  for (Index j = 0; j < 4; ++j) CHECK(of_matrix.eigenvalues[j] == near(spectrum[j]));
}

TEST_CASE_TEMPLATE("compact cells", T, std::int8_t, std::uint8_t, std::int16_t, std::uint32_t,
                   std::int64_t) {
  const Table x = counts(211, 43);
  for (Order order : {Order::column_major, Order::row_major})
    check_eigenpairs(x, pca(dense_source(Matrix<T>::copy_of(x.view(), order).view()), unscaled(3)));
}

TEST_CASE("panels of several types, and strides that skip or run backwards") {
  const Table x = counts(120, 30);
  const auto left = Matrix<std::int16_t>::copy_of(x.view().col_block({0, 11}));
  const DenseSource panels({left.view(), x.view().col_block({11, 30})});
  check_eigenpairs(x, pca(panels, unscaled(3)));
  const Cellview odd{&x(119, 0), 60, 15, -2, 240};
  check_eigenpairs(Table::copy_of(odd), pca(dense_source(odd), unscaled(3)));
}

TEST_CASE("sparse cells, by rows and by columns") {
  for (const auto& [n, p] : {std::pair<Index, Index>{301, 47}, {47, 301}, {9001, 120}}) {
    const Table x = counts(n, p);
    const Sparse<std::int32_t> by_row(x, Order::row_major);
    const Sparse<std::int64_t> by_column(x, Order::column_major);
    for (const SparseView& view : {by_row.view, by_column.view}) {
      const auto data = sparse_source(view);
      for (Solver solver : solvers)
        if (solver != Solver::gram || n < 1000)
          check_eigenpairs(x, pca(*data, unscaled(3, solver)));
    }
  }
}

TEST_CASE("sparse lines that are nearly empty, and long enough for windows") {
  const Table x = counts(90'001, 5);
  const Sparse<std::int32_t> by_row(x, Order::row_major), by_column(x, Order::column_major);
  for (const SparseView& view : {by_row.view, by_column.view})
    for (Index k : {1, 2, 5}) check_eigenpairs(x, pca(*sparse_source(view), unscaled(k)));
}

TEST_CASE("all the components, with ties and tiny eigenvalues, on a team of threads") {
  for (const Index p : {2, 9, 17, 331}) {
    for (const bool tied : {false, true}) {
      Vector values(p - 1);
      for (Index j = 0; j + 1 < p; ++j) values[j] = p - (tied ? j / 3 : j);
      values.back() = p > 2 ? 1e-9 * p : 1;
      const Table x = with_eigenvalues(p + 9, p, values);
      const Pca fit = pca(source(x), unscaled(p));
      check_eigenpairs(x, fit);
      for (Index j = 0; j + 1 < p; ++j) CHECK(fit.eigenvalues[j] / values[j] == near(1));
      CHECK(fit.eigenvalues.back() == 0);
    }
  }
}

TEST_CASE("a row's weight counts as copies of it") {
  const Table x = counts(60, 9);
  PcaOptions weighted = unscaled(3), plain = unscaled(3);
  weighted.preparation.ddof = plain.preparation.ddof = 0;
  std::vector<Index> copies;
  for (Index i = 0; i < 60; ++i) {
    weighted.preparation.row_weights.push_back(i % 3);
    copies.insert(copies.end(), i % 3, i);
  }
  const Table repeated = table_of(60, 9, [&](Index i, Index j) { return x(copies[i], j); });
  const Pca expected = pca(source(repeated), plain);
  const Sparse<std::int32_t> sparse(x, Order::column_major);
  for (Solver solver : solvers) {
    weighted.solver = solver;
    CHECK(gap(pca(source(x), weighted).eigenvectors, expected.eigenvectors) < 1e-7);
    CHECK(pca(*sparse_source(sparse.view), weighted).eigenvalues[2] ==
          near(expected.eigenvalues[2]));
  }
}

TEST_CASE("a column's weight multiplies its variance") {
  const Table x = table_of(20, 3, [](Index i, Index j) { return cosine(20, i, j + 1); });
  const Pca fit = pca(source(x), {.preparation = {.column_weights = {2, 5, 3}}});
  for (Index j = 0; double expected : {5, 3, 2}) CHECK(fit.eigenvalues[j++] == near(expected));
}

TEST_CASE("missing cells") {
  const Table whole = with_eigenvalues(150, 20, {9, 4});
  Table x = Table::copy_of(whole.view());
  for (Index i = 0; i < 150; i += 5) x(i, i * 7 % 19) = -999;
  const DenseSource data = dense_source(x.view(), -999);
  PcaOptions options = unscaled(2);
  CHECK_THROWS_AS(pca(data, options), InputError);

  options.preparation.missing = Missing::listwise;
  const Table complete = table_of(120, 20, [&](Index i, Index j) { return x(i + i / 4 + 1, j); });
  check_eigenpairs(complete, pca(data, options));

  options.preparation.missing = Missing::mean;
  const Table filled = table_of(150, 20, [&](Index i, Index j) {
    double sum = 0, count = 0;
    for (Index l = 0; l < 150; ++l)
      if (x(l, j) != -999) sum += x(l, j), ++count;
    return x(i, j) == -999 ? sum / count : x(i, j);
  });
  check_eigenpairs(filled, pca(data, options));

  options.preparation.missing = Missing::iterative;  // data of rank 2 is recovered
  const Pca imputed = pca(data, options);
  CHECK(imputed.imputation.converged);
  check_spectrum(imputed, 1e-4);
}

TEST_CASE("a PCA refuses bad shapes and options") {
  const Table x = normal_table(10, 4);
  const Vector cells(12);
  CHECK_THROWS_AS(row_major(cells, 5, 2), InputError);
  CHECK_THROWS_AS(column_major(cells, -3, -4), InputError);
  for (Cellview bad :
       {Cellview{}, Cellview{nullptr, 3, 2}, Cellview{&x(0, 0), -1, 2}, Cellview{&x(0, 0), 2, -1},
        x.view().row_block({0, 0}), x.view().row_block({0, 1})})
    CHECK_THROWS_AS(pca(dense_source(bad)), InputError);
  std::vector<PcaOptions> bad_options(8);
  bad_options[0].components = -1;
  bad_options[1].components = 5;
  bad_options[2].variance_share = NAN;
  bad_options[3].preparation.ddof = 10;
  bad_options[4].preparation.center.values = {1, 2};
  bad_options[5].preparation.row_weights = {1};
  bad_options[6].preparation.row_weights = Vector(10);
  bad_options[7].preparation.column_weights = {1, 1, 0, 1};
  for (const PcaOptions& bad : bad_options) CHECK_THROWS_AS(pca(source(x), bad), InputError);
  CHECK_THROWS_AS(pca_of_matrix(x.view(), 10), InputError);
  const Vector lopsided{1, 0.5, 0, 1};
  CHECK_THROWS_AS(pca_of_matrix(row_major(lopsided, 2, 2), 10), InputError);
  CHECK_THROWS_AS(covariance(source(x), 1, Missing::iterative), InputError);
  Sparse<std::int32_t> sparse(x, Order::row_major);
  sparse.indices.back() = 4;
  CHECK_THROWS_AS(sparse_source(sparse.view), InputError);
}

TEST_CASE("pairwise deletion and Spearman's correlations give the PCA of the correlation matrix") {
  Table x = cluster_rows(normal_table(80, 8), 0.3);
  for (Index i = 0; i < 80; i += 7) x(i, i % 6) = NAN;
  for (auto method : {CorrelationMethod::pearson, CorrelationMethod::spearman}) {
    PcaOptions options;
    options.components = 3;
    const Table r = correlation(source(x), method, Missing::pairwise).matrix;
    const Pca expected = pca_of_matrix(r.view(), 80, options);
    options.preparation.missing = Missing::pairwise;
    options.correlation = method;
    const Pca fit = pca(source(x), options);
    CHECK(fit.total_variance == near(6));  // This is the trace of a correlation matrix.
    CHECK(gap(fit.eigenvectors, expected.eigenvectors) < 1e-9);
    for (Index j = 0; j < 3; ++j) CHECK(fit.eigenvalues[j] == near(expected.eigenvalues[j]));
  }
}

TEST_CASE("a request past the memory limit is refused") {
  const Table x = normal_table(3, 6000);  // Its covariance matrix takes 8·6000² = 2.88e8 bytes.
  const auto previous = std::exchange(memory_limit, [] { return 1e8; });
  CHECK_THROWS_WITH_AS(covariance(source(x)),
                       "the matrix of 6,000 variables would need 0.3 GB of memory, and there are "
                       "0.1 GB; select fewer variables, or fit a few components to the rows",
                       InputError);
  CHECK_NOTHROW(pca(source(x), unscaled(1)));
  memory_limit = previous;
}

TEST_CASE("a missing-value code is matched as float16 stores it") {
  // These are 1, 2, 6 and 10000, which is the nearest float16 to 9999.
  const std::uint16_t bits[] = {0x3C00, 0x4000, 0x4600, 0x70E2};
  const Panel column({bits, CellType::float16}, 4, 1, 1, 4);
  const Covariance moments = covariance(dense_source(column, 9999), 1, Missing::listwise);
  CHECK(moments.rows_used == 3);
  CHECK(moments.means[0] == near(3));
  CHECK(moments.matrix(0, 0) == near(7));
}
