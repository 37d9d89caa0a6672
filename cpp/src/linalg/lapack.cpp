#include "linalg/lapack.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "linalg/lapack_routines.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone::lapack {
namespace {

/// LAPACK takes a size as the address of a 32-bit integer.
class Size {
 public:
  explicit Size(Index size) : value_(static_cast<int>(size)) {
    if (size > std::numeric_limits<int>::max())
      throw InputError("the problem is too large for LAPACK's 32-bit sizes");
  }
  operator const int*() const { return &value_; }

 private:
  int value_;
};

template <class T>
Size leading(View<T> a) {
  if (a.order() == Order::row_major) a = a.transposed();
  return Size(std::max({a.col_stride, a.rows, Index{1}}));
}

template <class T>
const char* transpose_flag(View<T> a) {
  return a.order() == Order::column_major ? "N" : "T";
}

void check(int info, const char* routine) {
  if (info != 0)
    throw std::runtime_error(std::string("LAPACK's ") + routine + " failed with code " +
                             std::to_string(info));
}

/// Calls routine(work, lwork, info) to ask for the size of its workspace, and again to run it.
template <class Routine>
int with_workspace(Routine routine) {
  int info = 0;
  double optimal_size = 0;
  routine(&optimal_size, Size(-1), &info);
  if (info != 0) return info;
  Matrix<double> work(static_cast<Index>(optimal_size), 1);
  routine(work.view().data, Size(work.rows()), &info);
  return info;
}

constexpr double plus_one = 1, minus_one = -1;

/// Returns the width of the panels for a job on `size` columns. A short job is one panel.
Index panel_width(double work, Index size, Index width) {
  return work > longest_call ? width : std::max<Index>(size, 1);
}

/// Calls visit(panel) for consecutive pieces of [0, size), with a check for interrupts between
/// them.
template <class Visit>
void for_each_panel(Index size, Index width, Visit visit) {
  for_each_piece({0, size}, width, [&](Range panel) {
    if (width < size) check_interrupt();
    visit(panel);
  });
}

/// Rewrites LAPACK's reflection I − τ·v·vᵀ in column j as I − u·uᵀ. LAPACK omits v's leading 1.
void normalize_reflections(View<double> a, const Vector& tau) {
  for (Index j = 0; j < a.cols; ++j) {
    const double root = std::sqrt(tau[j]);
    for (Index i = 0; i < a.rows; ++i) a(i, j) = i <= j ? 0 : i == j + 1 ? root : root * a(i, j);
    check_interrupt_after(20.0 * a.rows);
  }
}

/// Multiplies C by the Q of dgeqrf's `reflections`, or with the flag "T" by its transpose.
void apply_q(const char* flag, View<double> reflections, const double* tau, View<double> c) {
  if (c.cols == 0) return;
  check(with_workspace([&](double* work, const int* lwork, int* status) {
          routines().dormqr("L", flag, Size(c.rows), Size(c.cols), Size(reflections.cols),
                            reflections.data, leading(reflections), tau, c.data, leading(c), work,
                            lwork, status);
        }),
        "dormqr");
}

}  // namespace

template <class T>
void gemm(View<const T> a, View<const T> b, View<T> c) {
  const T one = 1;
  const auto call = [&](Routines::Gemm<T> routine) {
    routine(transpose_flag(a), transpose_flag(b), Size(c.rows), Size(c.cols), Size(a.cols), &one,
            a.data, leading(a), b.data, leading(b), &one, c.data, leading(c));
  };
  if constexpr (std::is_same_v<T, float>) call(routines().sgemm);
  if constexpr (std::is_same_v<T, double>) call(routines().dgemm);
}

template <class T>
void syrk(View<const T> a, View<T> c) {
  const T one = 1;
  const auto call = [&](Routines::Syrk<T> routine) {
    routine("L", transpose_flag(a), Size(c.rows), Size(a.cols), &one, a.data, leading(a), &one,
            c.data, leading(c));
  };
  if constexpr (std::is_same_v<T, float>) call(routines().ssyrk);
  if constexpr (std::is_same_v<T, double>) call(routines().dsyrk);
}

template void gemm(View<const float>, View<const float>, View<float>);
template void gemm(View<const double>, View<const double>, View<double>);
template void syrk(View<const float>, View<float>);
template void syrk(View<const double>, View<double>);

void require_decomposable(Index order) {
  // dgesdd needs the most workspace, 5n² + 7n doubles, and counts it in 32 bits.
  constexpr Index largest_order = 20'000;
  if (order > largest_order)
    throw InputError("this needs the full decomposition of a matrix of order " +
                     std::to_string(order) + ", and the limit is " + std::to_string(largest_order) +
                     "; ask for few components, and leave the choice of solver automatic");
}

void tridiagonalize(View<double> a, double* diagonal, double* off_diagonal) {
  constexpr Index width = 32;
  const Index n = a.rows;
  Vector tau(n);
  Matrix<double> w(n, width);
  Index j = 0;
  for (; n - j > width && 4 * std::pow(n - j, 3) > longest_call; j += width) {
    // The panel's reflections V change the rest of the matrix by −V·Wᵀ − W·Vᵀ.
    const Index rest = j + width;
    routines().dlatrd("L", Size(n - j), Size(width), &a(j, j), leading(a), off_diagonal + j,
                      &tau[j], &w(0, 0), Size(n));
    routines().dsyr2k("L", "N", Size(n - rest), Size(width), &minus_one, &a(rest, j), leading(a),
                      &w(width, 0), Size(n), &plus_one, &a(rest, rest), leading(a));
    for (Index i = j; i < rest; ++i) diagonal[i] = a(i, i);
    check_interrupt();
  }
  check(with_workspace([&](double* work, const int* lwork, int* status) {
          routines().dsytrd("L", Size(n - j), &a(j, j), leading(a), diagonal + j, off_diagonal + j,
                            &tau[j], work, lwork, status);
        }),
        "dsytrd");
  normalize_reflections(a, tau);
}

Eigenpairs tridiagonal_eigenpairs(Vector diagonal, Vector off_diagonal, Index count) {
  const Index n = std::ssize(diagonal);
  Matrix<double> vectors(n, n);
  std::vector<int> iwork(3 + 5 * n);
  check(with_workspace([&](double* work, const int* lwork, int* status) {
          routines().dstedc("I", Size(n), diagonal.data(), off_diagonal.data(), vectors.view().data,
                            Size(n), work, lwork, iwork.data(), Size(std::ssize(iwork)), status);
        }),
        "dstedc");
  Eigenpairs pairs{Vector(diagonal.rbegin(), diagonal.rbegin() + count), Matrix<double>(n, count)};
  for (Index j = 0; j < count; ++j) std::copy_n(&vectors(0, n - 1 - j), n, &pairs.vectors(0, j));
  return pairs;
}

Svd svd(View<const double> a) {
  const Size n(a.rows), one(1);
  // U overwrites the copy of A.
  Svd result{Matrix<double>::copy_of(a), Vector(a.rows), Matrix<double>(a.rows, a.rows)};
  double *u = result.u.view().data, *values = result.values.data(), *vt = result.vt.view().data;
  std::vector<int> iwork(8 * a.rows);
  double unused = 0;
  const int info = with_workspace([&](double* work, const int* lwork, int* status) {
    routines().dgesdd("O", n, n, u, n, values, &unused, one, vt, n, work, lwork, iwork.data(),
                      status);
  });
  if (info == 0) return result;
  // dgesvd is slower, but converges where dgesdd does not.
  copy(a, result.u.view());
  check(with_workspace([&](double* work, const int* lwork, int* status) {
          routines().dgesvd("O", "S", n, n, u, n, values, &unused, one, vt, n, work, lwork, status);
        }),
        "dgesvd");
  return result;
}

void bidiagonalize(View<double> a, double* diagonal, double* off_diagonal) {
  constexpr Index width = 16;
  const Index n = a.rows;
  Vector tau_q(n), tau_p(n);
  Matrix<double> x(n, width), y(n, width);
  for_each_panel(n, width, [&](Range panel) {
    // The panel's reflections V and U change the rest of the matrix by −V·Yᵀ − X·Uᵀ.
    const Index j = panel.begin, end = panel.end;
    const Size order(n - j), rest(n - end), columns(panel.size());
    routines().dlabrd(order, order, columns, &a(j, j), leading(a), diagonal + j, off_diagonal + j,
                      &tau_q[j], &tau_p[j], &x(0, 0), Size(n), &y(0, 0), Size(n));
    if (end == n) return;
    routines().dgemm("N", "T", rest, rest, columns, &minus_one, &a(end, j), leading(a),
                     &y(width, 0), Size(n), &plus_one, &a(end, end), leading(a));
    routines().dgemm("N", "N", rest, rest, columns, &minus_one, &x(width, 0), Size(n), &a(j, end),
                     leading(a), &plus_one, &a(end, end), leading(a));
  });
  mirror_lower_triangle(a.transposed());  // LAPACK keeps P's reflections in the rows.
  normalize_reflections(a, tau_p);
}

std::optional<Svd> bidiagonal_svd(Vector diagonal, Vector off_diagonal) {
  const Index n = std::ssize(diagonal);
  Svd result{Matrix<double>(n, n), std::move(diagonal), Matrix<double>(n, n)};
  Matrix<double> work(n, 3 * n + 4);
  std::vector<int> iwork(8 * n);
  int info = 0;
  routines().dbdsdc("U", "I", Size(n), result.values.data(), off_diagonal.data(), &result.u(0, 0),
                    Size(n), &result.vt(0, 0), Size(n), nullptr, nullptr, &work(0, 0), iwork.data(),
                    &info);
  if (info != 0) return {};
  return result;
}

Vector householder_q(View<double> a) {
  const Index m = a.rows, n = a.cols, width = panel_width(4.0 * m * n * n, n, 64);
  Vector tau(n), diagonal(n), signs(n);
  std::vector<Range> panels;
  for_each_panel(n, width, [&](Range panel) {
    const View<double> v = a.block({panel.begin, m}, panel);
    check(with_workspace([&](double* work, const int* lwork, int* status) {
            routines().dgeqrf(Size(v.rows), Size(v.cols), v.data, leading(a), &tau[panel.begin],
                              work, lwork, status);
          }),
          "dgeqrf");
    apply_q("T", v, &tau[panel.begin], a.block({panel.begin, m}, {panel.end, n}));
    panels.insert(panels.begin(), panel);
  });
  for (Index j = 0; j < n; ++j) {
    diagonal[j] = std::abs(a(j, j));
    signs[j] = a(j, j) < 0 ? -1 : 1;
  }
  for (const Range panel : panels) {  // Q is built from its last panel to its first.
    const View<double> v = a.block({panel.begin, m}, panel);
    apply_q("N", v, &tau[panel.begin], a.block({panel.begin, m}, {panel.end, n}));
    check(with_workspace([&](double* work, const int* lwork, int* status) {
            routines().dorgqr(Size(v.rows), Size(v.cols), Size(v.cols), v.data, leading(a),
                              &tau[panel.begin], work, lwork, status);
          }),
          "dorgqr");
    set_zero(a.block({0, panel.begin}, panel));
    check_interrupt_after(4.0 * m * n * v.cols);
  }
  scale_columns(a, signs);
  return diagonal;
}

bool cholesky(View<double> a) {
  const Index n = a.rows;
  int info = 0;
  for_each_panel(n, panel_width(1.0 * n * n * n, n, 256), [&](Range panel) {
    if (info != 0) return;
    const Index j = panel.begin, end = panel.end;
    const Size width(panel.size()), rest(n - end);
    routines().dpotrf("U", width, &a(j, j), leading(a), &info);
    if (info != 0 || end == n) return;
    // R₁₂ = R₁₁⁻ᵀ·A₁₂, which leaves A₂₂ − R₁₂ᵀ·R₁₂ to factor.
    routines().dtrsm("L", "U", "T", "N", width, rest, &plus_one, &a(j, j), leading(a), &a(j, end),
                     leading(a));
    routines().dsyrk("U", "T", rest, width, &minus_one, &a(j, end), leading(a), &plus_one,
                     &a(end, end), leading(a));
  });
  check(std::min(info, 0), "dpotrf");
  for (Index j = 0; j < n; ++j) set_zero(a.block({j + 1, n}, {j, j + 1}));
  return info == 0;
}

void invert_triangle(View<double> r) {
  const Index n = r.rows;
  for_each_panel(n, panel_width(1.0 * n * n * n, n, 256), [&](Range panel) {
    const Index j = panel.begin;
    const Size width(panel.size());
    if (j >
        0) {  // The inverse has −R₁₁⁻¹·R₁₂·R₂₂⁻¹ above the panel, and R₁₁⁻¹ is already in place.
      routines().dtrmm("L", "U", "N", "N", Size(j), width, &plus_one, r.data, leading(r), &r(0, j),
                       leading(r));
      routines().dtrsm("R", "U", "N", "N", Size(j), width, &minus_one, &r(j, j), leading(r),
                       &r(0, j), leading(r));
    }
    int info = 0;
    routines().dtrtri("U", "N", width, &r(j, j), leading(r), &info);
    check(info, "dtrtri");
  });
}

void solve_by_cholesky(View<const double> r, View<double> b) {
  const Index n = r.rows;
  for_each_panel(b.cols, panel_width(2.0 * n * n * b.cols, b.cols, 256), [&](Range panel) {
    int info = 0;
    routines().dpotrs("U", Size(n), Size(panel.size()), r.data, leading(r), &b(0, panel.begin),
                      leading(b), &info);
    check(info, "dpotrs");
  });
}

void absorb_rows(View<double> r, View<double> rows, bool rows_are_triangular) {
  const Index n = r.rows;
  const Index block = std::min(n, std::clamp<Index>(n / 24, 4, 32));
  const double cost = 4.0 * rows.rows * n * n;
  Matrix<double> reflectors(block, n), work(block, n);
  for_each_panel(rows.rows, panel_width(cost, rows.rows, 256), [&](Range panel) {
    // Triangular rows are 0 to the left of the panel, so that part of R stays as it is.
    const Index j = rows_are_triangular ? panel.begin : 0;
    int info = 0;
    routines().dtpqrt(Size(panel.size()), Size(n - j), Size(rows_are_triangular ? panel.size() : 0),
                      Size(std::min(block, n - j)), &r(j, j), leading(r), &rows(panel.begin, j),
                      leading(rows), reflectors.view().data, Size(block), work.view().data, &info);
    check(info, "dtpqrt");
  });
  check_interrupt_after(cost);
}

}  // namespace loadstone::lapack
