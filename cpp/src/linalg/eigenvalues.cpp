#include "linalg/eigenvalues.hpp"

#include <limits>

namespace loadstone {

Eigenpairs largest_eigenpairs(View<double> matrix, Index count, int threads) {
  Tridiagonalization<double> reduction;
  reduction.reduce(matrix, threads);
  Eigenpairs pairs = largest_eigenpairs(reduction.tridiagonal(), count, threads);
  for (double& value : pairs.values) value *= reduction.unit();
  apply_reflections(reduction.reflections(), pairs.vectors.view(), threads);
  return pairs;
}

template <class T>
std::span<const T> Eigenvalues<T>::operator()(View<T> matrix) {
  reduction_.reduce(matrix, 1);
  scaled_values_.resize(matrix.rows);
  // A caller takes double for variables in very unequal units, whose eigenvalues go below ε·λ₁.
  const int bits = std::is_same_v<T, float> ? std::numeric_limits<float>::digits : 100;
  largest_eigenvalues(reduction_.tridiagonal(), bits, scaled_values_);
  values_.clear();
  for (double value : scaled_values_) values_.push_back(static_cast<T>(value * reduction_.unit()));
  return values_;
}

template class Eigenvalues<float>;
template class Eigenvalues<double>;

}  // namespace loadstone
