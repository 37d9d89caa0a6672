#include "linalg/eigenvalues.hpp"

#include <cmath>

#include "linalg/lapack.hpp"
#include "linalg/multiply.hpp"

namespace loadstone {

// Householder's reduction. On a small matrix LAPACK spends most of its time on calls and locks.
template <class T>
void Eigenvalues<T>::tridiagonalize_inline(View<T> a) {
  const Index n = a.rows;
  mirror_lower_triangle(a);
  work_.resize(3 * n);
  for (Index j = 0; j < n; ++j) {
    diagonal_[j] = a(j, j);
    const Index m = n - j - 1;
    if (m == 0) break;
    // The columns are v, w and v again, so that [v w] and [w v] are both at hand.
    const View<T> vwv{work_.data(), m, 3, 1, m}, rest = a.block({j + 1, n}, {j + 1, n});
    T *v = &vwv(0, 0), *w = &vwv(0, 1), squares = 0;
    for (Index i = 0; i < m; ++i) v[i] = a(j + 1 + i, j), squares += v[i] * v[i];
    const T length = std::copysign(std::sqrt(squares), v[0]), half_vv = squares + length * v[0];
    off_diagonal_[j] = -length;
    if (m == 1 || !std::isnormal(half_vv)) continue;
    // H = I − v·vᵀ/half_vv, and H·A·H = A + v·wᵀ + w·vᵀ.
    v[0] += length;
    std::fill_n(w, m, T{});
    multiply_add(rest, vwv.col_block({0, 1}), vwv.col_block({1, 2}));
    T along = 0;
    for (Index i = 0; i < m; ++i) along += v[i] * w[i];
    along /= 2 * half_vv;
    for (Index i = 0; i < m; ++i) w[i] = (along * v[i] - w[i]) / half_vv, vwv(i, 2) = v[i];
    multiply_add(vwv.col_block({0, 2}), vwv.col_block({1, 3}).transposed(), rest);
  }
}

template <class T>
std::span<const T> Eigenvalues<T>::operator()(View<T> matrix) {
  diagonal_.resize(matrix.rows);
  off_diagonal_.resize(matrix.rows);
  if (matrix.rows <= 96)
    tridiagonalize_inline(matrix);
  else
    lapack::tridiagonalize(matrix, diagonal_.data(), off_diagonal_.data(), work_);
  lapack::tridiagonal_eigenvalues(matrix.rows, diagonal_.data(), off_diagonal_.data());
  std::reverse(diagonal_.begin(), diagonal_.end());
  return diagonal_;
}

template class Eigenvalues<float>;
template class Eigenvalues<double>;

}  // namespace loadstone
