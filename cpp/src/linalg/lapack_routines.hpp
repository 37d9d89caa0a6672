// The table of BLAS and LAPACK routines, with their Fortran signatures.
#pragma once

namespace loadstone::lapack {

struct Routines {
  using Flag = const char*;
  using Int = const int*;
  using Real = const double*;

  template <class T>
  using Gemm = void (*)(Flag transa, Flag transb, Int m, Int n, Int k, const T* alpha, const T* a,
                        Int lda, const T* b, Int ldb, const T* beta, T* c, Int ldc);
  template <class T>
  using Syrk = void (*)(Flag uplo, Flag trans, Int n, Int k, const T* alpha, const T* a, Int lda,
                        const T* beta, T* c, Int ldc);

  template <class T>
  using Sytrd = void (*)(Flag uplo, Int n, T* a, Int lda, T* d, T* e, T* tau, T* work, Int lwork,
                         int* info);
  template <class T>
  using Sterf = void (*)(Int n, T* d, T* e, int* info);

  Sytrd<double> dsytrd;
  Sytrd<float> ssytrd;
  Sterf<double> dsterf;
  Sterf<float> ssterf;
  Gemm<double> dgemm;
  Gemm<float> sgemm;
  Syrk<double> dsyrk;
  Syrk<float> ssyrk;
  void (*dsyevd)(Flag jobz, Flag uplo, Int n, double* a, Int lda, double* w, double* work,
                 Int lwork, int* iwork, Int liwork, int* info);
  void (*dsyevr)(Flag jobz, Flag range, Flag uplo, Int n, double* a, Int lda, Real vl, Real vu,
                 Int il, Int iu, Real abstol, int* m, double* w, double* z, Int ldz, int* isuppz,
                 double* work, Int lwork, int* iwork, Int liwork, int* info);
  void (*dgesdd)(Flag jobz, Int m, Int n, double* a, Int lda, double* s, double* u, Int ldu,
                 double* vt, Int ldvt, double* work, Int lwork, int* iwork, int* info);
  void (*dgesvd)(Flag jobu, Flag jobvt, Int m, Int n, double* a, Int lda, double* s, double* u,
                 Int ldu, double* vt, Int ldvt, double* work, Int lwork, int* info);
  void (*dgeqrf)(Int m, Int n, double* a, Int lda, double* tau, double* work, Int lwork, int* info);
  void (*dorgqr)(Int m, Int n, Int k, double* a, Int lda, Real tau, double* work, Int lwork,
                 int* info);
  void (*dpotrf)(Flag uplo, Int n, double* a, Int lda, int* info);
  void (*dpotrs)(Flag uplo, Int n, Int nrhs, Real a, Int lda, double* b, Int ldb, int* info);
  void (*dtrtri)(Flag uplo, Flag diag, Int n, double* a, Int lda, int* info);
  void (*dtpqrt)(Int m, Int n, Int l, Int nb, double* a, Int lda, double* b, Int ldb, double* t,
                 Int ldt, double* work, int* info);
};

/// Throws std::logic_error before `install_lapack` has run.
const Routines& routines();

}  // namespace loadstone::lapack
