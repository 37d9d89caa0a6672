// Typed calls into the LAPACK table. They narrow sizes with a check, hide workspace queries, and
// turn `info` codes into exceptions. Matrices are column-major unless a call says otherwise.
// A long factorisation goes by panels, as it does within LAPACK, and can be interrupted between
// them.
#pragma once

#include <optional>

#include "linalg/eigenpairs.hpp"
#include "loadstone/matrix.hpp"

namespace loadstone::lapack {

/// C += A·B. A and B may have either order.
template <class T>
void gemm(View<const T> a, View<const T> b, View<T> c);

/// The lower triangle of C += A·Aᵀ. A may have either order.
template <class T>
void syrk(View<const T> a, View<T> c);

/// Throws InputError if matrices of this order need more workspace than LAPACK can count.
void require_decomposable(Index order);

/// Reduces a symmetric matrix, given by its lower triangle, to a tridiagonal one. Column j becomes
/// the u of the reflection I − u·uᵀ.
void tridiagonalize(View<double> a, double* diagonal, double* off_diagonal);

/// Returns the `count` largest eigenpairs, by divide and conquer.
Eigenpairs tridiagonal_eigenpairs(Vector diagonal, Vector off_diagonal, Index count);

struct Svd {
  Matrix<double> u;
  Vector values;  ///< descending
  Matrix<double> vt;
};

/// A must be square.
Svd svd(View<const double> a);

/// Reduces a square matrix to the upper bidiagonal QᵀAP. Column j becomes the u of P's reflection
/// I − u·uᵀ.
void bidiagonalize(View<double> a, double* diagonal, double* off_diagonal);

/// Decomposes an upper bidiagonal matrix by divide and conquer, or returns nothing if that fails.
std::optional<Svd> bidiagonal_svd(Vector diagonal, Vector off_diagonal);

/// Replaces A by the Q of A = QR, and returns R's diagonal, which is not negative.
Vector householder_q(View<double> a);

/// Replaces A by the upper triangular R of A = RᵀR. Returns false if A is not positive definite.
bool cholesky(View<double> a);

/// Inverts an upper triangular matrix in place.
void invert_triangle(View<double> r);

/// Replaces B by (RᵀR)⁻¹·B.
void solve_by_cholesky(View<const double> r, View<double> b);

/// Updates the triangular factor R of a QR factorisation with more `rows`, which are destroyed.
void absorb_rows(View<double> r, View<double> rows, bool rows_are_triangular);

}  // namespace loadstone::lapack
