// Matrix products. Large ones go to BLAS; thin and small ones, where BLAS spends its time packing
// and locking, go to the vector kernels.
#pragma once

#include <type_traits>

#include "kernels/kernels.hpp"
#include "loadstone/matrix.hpp"

namespace loadstone {

using kernels::Lookahead;

/// BLAS is faster than the kernels once all three dimensions of a product reach this.
inline Index min_blas_dimension() { return kernels::active().vector_bytes >= 32 ? 384 : 64; }

/// An input that takes its type from the output, so that a writable view converts to it.
template <class T>
using Operand = std::type_identity_t<View<const T>>;

/// C += A·B, on one thread. Each matrix has unit stride along its rows or its columns.
template <class T>
void multiply_add(Operand<T> a, Operand<T> b, View<T> c, Lookahead* ahead = nullptr);

/// The lower triangle of C += A·Aᵀ, for a column-major C. Cells above the diagonal may change.
template <class T>
void add_outer_square(Operand<T> a, View<T> c, Lookahead* ahead = nullptr);

Matrix<double> multiply(View<const double> a, View<const double> b);

/// C −= A·B, for a small B.
void multiply_subtract(View<const double> a, View<const double> b, View<double> c);

}  // namespace loadstone
