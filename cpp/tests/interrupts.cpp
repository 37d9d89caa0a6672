// Long work is cut into panels without a change in its result, and stops when the host asks.
#include "linalg/blas_threads.hpp"
#include "linalg/inverse.hpp"
#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"
#include "linalg/singular_vectors.hpp"
#include "linalg/tridiagonalization.hpp"
#include "parallel/parallel_for.hpp"
#include "support.hpp"

namespace {

/// Has small matrices cut as large ones are.
struct ShortCalls {
  double previous = std::exchange(longest_call, 1e4);
  ~ShortCalls() { longest_call = previous; }
};

struct CtrlC {};

/// The host's hook throws at the given check of this thread, and at no other.
struct InterruptAt {
  static inline thread_local int checks_left = 0;

  explicit InterruptAt(int check) {
    checks_left = check;
    before_each_pass = [] {
      if (checks_left > 0 && --checks_left == 0) throw CtrlC{};
    };
  }
  ~InterruptAt() { before_each_pass = nullptr; }
};

Table upper_triangle(Index n, unsigned seed) {
  const Table noise = normal_table(n, n, seed);
  return table_of(n, n, [&](Index i, Index j) { return i < j ? noise(i, j) / n : 1.0 * (i == j); });
}

}  // namespace

TEST_CASE_FIXTURE(ShortCalls, "products by panels") {
  const SerialBlas serial;
  const Table a = normal_table(70, 101), b = normal_table(101, 45, 1);
  CHECK(gap(multiply(a.view(), b.view()), product(a.view(), b.view())) < 1e-12);
  auto square = Table::zeros(70, 70);
  add_outer_square(a.view(), square.view());
  mirror_lower_triangle(square.view());
  CHECK(gap(square, product(a.view(), a.view().transposed())) < 1e-12);
}

TEST_CASE_FIXTURE(ShortCalls, "Cholesky factors and inverses by panels") {
  const SerialBlas serial;
  const Index n = 270;
  const Table r = upper_triangle(n, 0), a = crossed(r, r);
  Table factor = Table::copy_of(a.view());
  REQUIRE(lapack::cholesky(factor.view()));
  CHECK(gap(factor, r) < 1e-13);
  Table solved = Table::copy_of(a.view());
  lapack::solve_by_cholesky(r.view(), solved.view());
  CHECK(gap(solved, unit_matrix(n)) < 1e-13);
  CHECK(gap(crossed(inverse_from_cholesky(r.view(), 1), a), unit_matrix(n)) < 1e-13);
  for (const Index j : {Index{3}, n - 1}) {
    Table indefinite = Table::copy_of(a.view());
    indefinite(j, j) = -1;
    CHECK(!lapack::cholesky(indefinite.view()));
  }
}

TEST_CASE_FIXTURE(ShortCalls, "QR by panels") {
  const SerialBlas serial;
  const Table a = normal_table(150, 131);
  Table q = Table::copy_of(a.view());
  const Vector diagonal = lapack::householder_q(q.view());
  CHECK(gap(crossed(q, q), unit_matrix(131)) < 1e-13);
  const Table r = crossed(q, a);
  CHECK(gap(r, table_of(131, 131, [&](Index i, Index j) {
              return i < j ? r(i, j) : i == j ? diagonal[j] : 0;
            })) < 1e-12);

  const Index n = 270;
  Table merged = upper_triangle(n, 0), rows = upper_triangle(n, 1);
  Table expected = crossed(merged, merged);
  add(crossed(rows, rows).view(), expected.view());
  lapack::absorb_rows(merged.view(), rows.view(), true);
  CHECK(gap(crossed(merged, merged), expected) < 1e-12);
}

TEST_CASE_FIXTURE(ShortCalls, "reductions by panels") {
  const SerialBlas serial;
  for (const Index n : {17, 64, 101}) {
    const Table x = normal_table(n, n), a = crossed(x, x);
    const Eigenpairs pairs = right_singular_pairs(x.view(), n, 2);
    CHECK(gap(crossed(pairs.vectors, pairs.vectors), unit_matrix(n)) < 1e-13);
    const Table scaled = table_of(n, n, [&](Index i, Index j) {
      return pairs.vectors(i, j) * pairs.values[j] * pairs.values[j];
    });
    CHECK(gap(crossed(a, pairs.vectors), scaled) < 1e-11);

    Table reflections = Table::copy_of(a.view()), q = unit_matrix(n);
    Vector diagonal(n), off_diagonal(n);
    lapack::tridiagonalize(reflections.view(), diagonal.data(), off_diagonal.data());
    apply_reflections(reflections.view(), q.view(), 1);
    const Table t = table_of(n, n, [&](Index i, Index j) {
      return i == j ? diagonal[i] : std::abs(i - j) == 1 ? off_diagonal[std::min(i, j)] : 0;
    });
    CHECK(gap(crossed(q, crossed(a, q)), t) < 1e-11);
  }
}

TEST_CASE_FIXTURE(ShortCalls, "a factorisation stops between its panels") {
  const SerialBlas serial;
  Table a = unit_matrix(270);
  Vector diagonal(270), off_diagonal(270);
  const std::function<void()> factorisations[] = {
      [&] { lapack::cholesky(a.view()); }, [&] { lapack::invert_triangle(a.view()); },
      [&] { lapack::tridiagonalize(a.view(), diagonal.data(), off_diagonal.data()); },
      [&] { lapack::bidiagonalize(a.view(), diagonal.data(), off_diagonal.data()); },
      [&] { lapack::householder_q(a.view()); }};
  for (const auto& factorise : factorisations) {
    const InterruptAt interrupt(2);
    CHECK_THROWS_AS(factorise(), CtrlC);
  }
}

TEST_CASE("an interrupt stops nested workers, after the caller's own task has ended") {
  const SerialBlas serial;
  const InterruptAt interrupt(2);
  const auto endless = [](int) {
    for (;; std::this_thread::yield()) check_interrupt();
  };
  const auto task = [&](int worker) {
    if (worker > 0) parallel_for(2, endless);
  };
  CHECK_THROWS_AS(parallel_for(3, task), CtrlC);
}
