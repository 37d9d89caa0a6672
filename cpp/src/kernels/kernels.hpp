// The vector kernels: the inner loops of every pass over the data.
//
// They are written once, in `variant.cpp` and its headers, and compiled for each instruction set.
// `kernels::active()` gives the best set that this processor runs.
#pragma once

#include <cstdint>

#include "loadstone/matrix.hpp"
#include "loadstone/source.hpp"

namespace loadstone::kernels {

/// Describes the memory that the caller reads next. A product prefetches it a little at a time, so
/// that the wait for memory overlaps the arithmetic.
struct Lookahead {
  Runs runs;
  double bytes_per_madd = 0;  ///< bytes to prefetch per scalar multiply-add
  Index runs_begun = 0;
  std::intptr_t at = 0, run_end = 0;  ///< the addresses that remain of the current run
};

/// out = factor·((x − center)·multiplier + offset). NaN becomes factor·fill, unless `fill` is null.
template <class T>
struct AffineIn {
  const T* center;
  const T* multiplier;
  const T* offset;
  const T* fill;
  T factor;
};
using Affine = AffineIn<double>;

/// Running totals of each variable's observed values x, where d = (x − shift)·multiplier.
struct Tally {
  const double* shift;
  const double* multiplier;
  const double* weight;  ///< w, for each of the block's rows; null for ones
  double* count;
  double* weight_sum;  ///< Σw, if there are weights
  double* sum;         ///< Σw·d
  double* squares;     ///< Σw·d²
  double* low;         ///< the minimum of x
  double* high;        ///< the maximum of x
};

template <class T>
struct Products {
  /// C += A·B, for column-major A and C. With `lower`, entries above C's diagonal may be skipped.
  void (*by_columns)(View<const T> a, View<const T> b, View<T> c, bool lower, Lookahead&);
  /// C += A·B likewise, where A is row-major and B column-major.
  void (*by_dots)(View<const T> a, View<const T> b, View<T> c, bool lower, Lookahead&);
  void (*to_column_major)(View<const T> from, View<T> to);
};

/// These kernels take a block whose columns are variables. `out` has the block's storage order.
template <class T>
struct CellKernels {
  void (*to_double)(View<const T> cells, Order, const Affine&, View<double> out);
  void (*to_float)(View<const T> cells, Order, const Affine&, View<float> out);
  void (*tally)(View<const T> cells, Order, const Tally&);
  /// Adds the sum of squares of row i to sums[i].
  void (*add_row_squares)(View<const T> cells, double* sums);
  void (*scale)(const T* cells, Index count, double factor, double* out);
};

/// Rows or columns of a sparse matrix. Line i has the entries from starts[i] up to ends[i].
template <class T, class Integer>
struct LinesOf {
  Index count;
  const Index *starts, *ends;
  const Integer* indices;
  const T* values;
  Index first_index = 0;  ///< the index that stands for a dense matrix's first row
};

/// What happens between the two products of a line i with its sums s: the coordinates are
/// c = scales[i]·s + bases[i]·base_dot_x, `base_dot_y` gains bases[i]·c, and scales[i]·c goes on.
template <class T>
struct Middle {
  const double *scales, *bases;  ///< null for ones
  const T* base_dot_x;
  T* base_dot_y;
};

/// The lines are the rows of S. The dense matrices are row-major, and a row of `width` numbers is
/// a power of two of them, or whole cache lines.
template <class T, class Integer>
struct SparseProducts {
  /// out += S·x.
  void (*gather)(const LinesOf<T, Integer>&, const T* x, Index width, T* out);
  /// sums += Sᵀ·y.
  void (*scatter)(const LinesOf<T, Integer>&, const T* y, Index width, T* sums);
  /// sums += Sᵀ·middle(S·x), with both products of a line taken while it is in the L1 cache.
  void (*gather_and_scatter)(const LinesOf<T, Integer>&, const T* x, const Middle<T>&, Index width,
                             T* sums);
};

/// The state of a Householder tridiagonalisation, whose reflections are I − u·uᵀ. The matrix and
/// the vectors are aligned, and padded with zeros to whole cache lines.
template <class T>
struct Reflection {
  /// A holds the lower triangle, and both triangles of each diagonal block of a cache line's width.
  View<T> a;
  Index padded_rows;
  T* previous;  ///< the previous step's u, which is yet to be applied to A
  T* current;   ///< this step's u
  T* update;    ///< w, for which the previous reflection subtracts u·wᵀ + w·uᵀ from A
  T* products;  ///< each part's share of A·u, `padded_rows` apart
  int parts;
};

template <class T>
struct Householder {
  /// Updates column j, writes its two entries of the tridiagonal matrix, and replaces it by its u.
  void (*reflect)(const Reflection<T>&, Index j, T* diagonal, T* off_diagonal);
  /// Applies the previous reflection to one part of the later columns, and multiplies them by u.
  void (*sweep)(const Reflection<T>&, Index j, int part);
};

/// The entries of a `Tridiagonal`, and a bound on its norm.
struct Bands {
  Index order;
  const double* diagonal;
  const double* off_diagonal;
  double norm_bound;
};

/// One variable's standardised values in some rows, their squares, and which of them are observed.
struct VariableRows {
  const double *z, *squares, *observed;
};

/// Some standardised variables and their fit. The arrays are dense, and padded with zeros to a
/// `width` of whole vectors.
struct Residuals {
  Index width, rows, components;
  const double* z;           ///< rows × width, row-major
  const double* axes;        ///< components × width, row-major
  const double* scores;      ///< rows × components, row-major
  const double* inverse_sd;  ///< of each variable
  const double* leverages;   ///< a row's share of a sum of squares is this times (z/sd)²
};

struct Table {
  const char* name;
  int vector_bytes;
  Products<double> double_products;
  Products<float> float_products;
  CellKernels<double> double_cells;
  CellKernels<float> float_cells;
  /// Copies one column-major block to another, and says whether every cell is finite.
  bool (*copy_finite)(View<const float> from, View<float> to);
  /// Converts cells `stride` apart to double. Those equal to the missing-value `code` become NaN.
  void (*widen)(const void* from, CellType, Index count, Index stride, double code, double* to);
  SparseProducts<double, std::int32_t> double_sparse;
  SparseProducts<float, std::int32_t> float_sparse;
  SparseProducts<float, std::int64_t> long_float_sparse;
  Householder<double> double_householder;
  Householder<float> float_householder;
  /// Computes the eigenvalues of these ranks by bisection. The largest has rank 0.
  void (*bisect)(const Bands&, Range ranks, int halvings, double* values);
  /// Refines those eigenvalues, and computes their eigenvectors with a bound on each residual.
  /// `work` is aligned, and has 16 numbers for each row.
  void (*eigenvectors)(const Bands&, Range ranks, double* values, View<double> vectors,
                       double* residuals, double* work);
  /// Writes scale·(z_a·z_b − ρ·(z_a² + z_b²)/2) for each row, to both outputs.
  void (*pearson_influence)(const VariableRows& a, const VariableRows& b, double half_rho,
                            double scale, Index rows, double* lower, double* upper);
  /// For each count of components from 0, adds to two vectors of `sums`: the squared residuals, and
  /// the same under leave-one-out standard deviations.
  void (*add_residual_squares)(const Residuals&, double* sums);
};

/// The environment variable LOADSTONE_KERNELS (avx512, avx2, baseline) caps the choice.
const Table& active();

template <class T>
const Products<T>& products() {
  if constexpr (std::is_same_v<T, float>) return active().float_products;
  if constexpr (std::is_same_v<T, double>) return active().double_products;
}

template <class T, class Integer>
const SparseProducts<T, Integer>& sparse_products() {
  if constexpr (std::is_same_v<T, double>)
    return active().double_sparse;
  else if constexpr (std::is_same_v<Integer, std::int32_t>)
    return active().float_sparse;
  else
    return active().long_float_sparse;
}

template <class T>
const Householder<T>& householder() {
  if constexpr (std::is_same_v<T, float>) return active().float_householder;
  if constexpr (std::is_same_v<T, double>) return active().double_householder;
}

template <class T>
const CellKernels<T>& cells(View<const T>) {
  if constexpr (std::is_same_v<T, float>) return active().float_cells;
  if constexpr (std::is_same_v<T, double>) return active().double_cells;
}

}  // namespace loadstone::kernels
