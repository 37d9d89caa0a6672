#include "linalg/lapack.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "linalg/lapack_routines.hpp"
#include "loadstone/errors.hpp"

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
  const Index n = a.rows;
  Vector tau(n);
  check(with_workspace([&](double* work, const int* lwork, int* status) {
          routines().dsytrd("L", Size(n), a.data, leading(a), diagonal, off_diagonal, tau.data(),
                            work, lwork, status);
        }),
        "dsytrd");
  // LAPACK's reflection is I − τ·v·vᵀ, and it does not store v's leading 1.
  for (Index j = 0; j < n; ++j) {
    const double root = std::sqrt(tau[j]);
    for (Index i = 0; i < n; ++i) a(i, j) = i <= j ? 0 : i == j + 1 ? root : root * a(i, j);
  }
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

Vector householder_q(View<double> a) {
  const Size m(a.rows), n(a.cols);
  Vector tau(a.cols), diagonal(a.cols), signs(a.cols);
  check(with_workspace([&](double* work, const int* lwork, int* status) {
          routines().dgeqrf(m, n, a.data, leading(a), tau.data(), work, lwork, status);
        }),
        "dgeqrf");
  for (Index j = 0; j < a.cols; ++j) {
    diagonal[j] = std::abs(a(j, j));
    signs[j] = a(j, j) < 0 ? -1 : 1;
  }
  check(with_workspace([&](double* work, const int* lwork, int* status) {
          routines().dorgqr(m, n, n, a.data, leading(a), tau.data(), work, lwork, status);
        }),
        "dorgqr");
  scale_columns(a, signs);
  return diagonal;
}

bool cholesky(View<double> a) {
  int info = 0;
  routines().dpotrf("U", Size(a.rows), a.data, leading(a), &info);
  check(std::min(info, 0), "dpotrf");
  for (Index j = 0; j < a.cols; ++j) set_zero(a.block({j + 1, a.rows}, {j, j + 1}));
  return info == 0;
}

void invert_triangle(View<double> r) {
  int info = 0;
  routines().dtrtri("U", "N", Size(r.rows), r.data, leading(r), &info);
  check(info, "dtrtri");
}

void solve_by_cholesky(View<const double> r, View<double> b) {
  int info = 0;
  routines().dpotrs("U", Size(r.rows), Size(b.cols), r.data, leading(r), b.data, leading(b), &info);
  check(info, "dpotrs");
}

void absorb_rows(View<double> r, View<double> rows, bool rows_are_triangular) {
  const Index n = r.rows;
  const Index panel = std::min(n, std::clamp<Index>(n / 24, 4, 32));
  Matrix<double> reflectors(panel, n), work(panel, n);
  int info = 0;
  routines().dtpqrt(Size(rows.rows), Size(n), Size(rows_are_triangular ? n : 0), Size(panel),
                    r.data, leading(r), rows.data, leading(rows), reflectors.view().data,
                    Size(panel), work.view().data, &info);
  check(info, "dtpqrt");
}

}  // namespace loadstone::lapack
