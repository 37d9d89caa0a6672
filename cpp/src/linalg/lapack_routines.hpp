// The table of BLAS and LAPACK routines, with their Fortran signatures. The core links no BLAS:
// its host, which is the Python extension or the C++ package, defines `routines`.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include "linalg/blas_control.hpp"
#include "linalg/blas_threads.hpp"

// clang-format off
/// Applies a macro to the name of every routine in the table.
#define LOADSTONE_FOR_EACH_ROUTINE(X)                                         \
  X(dgemm) X(sgemm) X(dsyrk) X(ssyrk) X(dsytrd) X(dstedc) X(dgesdd) X(dgesvd) \
  X(dgeqrf) X(dorgqr) X(dpotrf) X(dpotrs) X(dtrtri) X(dtpqrt) X(ilaver)       \
  X(dsyr2k) X(dtrsm) X(dtrmm) X(dlatrd) X(dlabrd) X(dbdsdc) X(dormqr)
// clang-format on

namespace loadstone::lapack {

template <class Signature>
struct Routine;

/// Fortran takes the length of each character argument after all the others, and may write to the
/// stack where it expects them. A routine in C ignores them.
template <class... Arguments>
struct Routine<void(Arguments...)> {
  void* address = nullptr;

  void operator()(Arguments... arguments) const {
    constexpr std::size_t flags = (std::size_t{std::is_same_v<Arguments, const char*>} + ...);
    const BlasCall call;
    with_lengths(std::make_index_sequence<flags>(), arguments...);
  }

 private:
  template <std::size_t... flag>
  void with_lengths(std::index_sequence<flag...>, Arguments... arguments) const {
    using Fortran = void (*)(Arguments..., decltype(flag)...);
    reinterpret_cast<Fortran>(address)(arguments..., (static_cast<void>(flag), std::size_t{1})...);
  }
};

struct Routines {
  using Flag = const char*;
  using Int = const int*;
  using Real = const double*;

  template <class T>
  using Gemm =
      Routine<void(Flag transa, Flag transb, Int m, Int n, Int k, const T* alpha, const T* a,
                   Int lda, const T* b, Int ldb, const T* beta, T* c, Int ldc)>;
  template <class T>
  using Syrk = Routine<void(Flag uplo, Flag trans, Int n, Int k, const T* alpha, const T* a,
                            Int lda, const T* beta, T* c, Int ldc)>;

  Gemm<double> dgemm;
  Gemm<float> sgemm;
  Syrk<double> dsyrk;
  Syrk<float> ssyrk;
  Routine<void(Flag uplo, Int n, double* a, Int lda, double* d, double* e, double* tau,
               double* work, Int lwork, int* info)>
      dsytrd;
  Routine<void(Flag compz, Int n, double* d, double* e, double* z, Int ldz, double* work, Int lwork,
               int* iwork, Int liwork, int* info)>
      dstedc;
  Routine<void(Flag jobz, Int m, Int n, double* a, Int lda, double* s, double* u, Int ldu,
               double* vt, Int ldvt, double* work, Int lwork, int* iwork, int* info)>
      dgesdd;
  Routine<void(Flag jobu, Flag jobvt, Int m, Int n, double* a, Int lda, double* s, double* u,
               Int ldu, double* vt, Int ldvt, double* work, Int lwork, int* info)>
      dgesvd;
  Routine<void(Int m, Int n, double* a, Int lda, double* tau, double* work, Int lwork, int* info)>
      dgeqrf;
  Routine<void(Int m, Int n, Int k, double* a, Int lda, Real tau, double* work, Int lwork,
               int* info)>
      dorgqr;
  Routine<void(Flag uplo, Int n, double* a, Int lda, int* info)> dpotrf;
  Routine<void(Flag uplo, Int n, Int nrhs, Real a, Int lda, double* b, Int ldb, int* info)> dpotrs;
  Routine<void(Flag uplo, Flag diag, Int n, double* a, Int lda, int* info)> dtrtri;
  Routine<void(Int m, Int n, Int l, Int nb, double* a, Int lda, double* b, Int ldb, double* t,
               Int ldt, double* work, int* info)>
      dtpqrt;
  using Triangular = Routine<void(Flag side, Flag uplo, Flag trans, Flag diag, Int m, Int n,
                                  Real alpha, Real a, Int lda, double* b, Int ldb)>;
  Triangular dtrsm, dtrmm;
  Routine<void(Flag uplo, Flag trans, Int n, Int k, Real alpha, Real a, Int lda, Real b, Int ldb,
               Real beta, double* c, Int ldc)>
      dsyr2k;
  Routine<void(Flag uplo, Int n, Int nb, double* a, Int lda, double* e, double* tau, double* w,
               Int ldw)>
      dlatrd;
  Routine<void(Int m, Int n, Int nb, double* a, Int lda, double* d, double* e, double* tauq,
               double* taup, double* x, Int ldx, double* y, Int ldy)>
      dlabrd;
  Routine<void(Flag uplo, Flag compq, Int n, double* d, double* e, double* u, Int ldu, double* vt,
               Int ldvt, double* q, int* iq, double* work, int* iwork, int* info)>
      dbdsdc;
  Routine<void(Flag side, Flag trans, Int m, Int n, Int k, double* a, Int lda, Real tau, double* c,
               Int ldc, double* work, Int lwork, int* info)>
      dormqr;
  Routine<void(int* major, int* minor, int* patch)> ilaver;

  ThreadControl threads;
};

/// Returns the address of a routine, given its Fortran name in lower case ("dgemm"), or null.
using RoutineFinder = std::function<void*(const std::string& name)>;

/// Throws std::runtime_error if a routine is absent or LAPACK's integers are not 32 bits wide.
Routines find_routines(const RoutineFinder& find, ThreadControl threads);

const Routines& routines();

}  // namespace loadstone::lapack
