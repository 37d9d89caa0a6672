#include "factor/reduced_spectrum.hpp"

#include <cmath>

#include "linalg/eigenvalues.hpp"
#include "linalg/krylov_basis.hpp"
#include "linalg/small.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

/// Two extra vectors reveal the eigenvalue gap after the factors, and catch eigenvalues that cross.
constexpr Index extra_vectors = 2;

/// This operator is D·R·D − S, for diagonal D and S.
class ReducedOperator final : public SymmetricOperator {
 public:
  ReducedOperator(SymmetricOperator& r, const Vector& uniquenesses, Reduction reduction)
      : r_(r), scale_(r.size(), 1.0), shift_(r.size(), 0.0) {
    if (reduction == Reduction::subtracted) shift_ = uniquenesses;
    for (Index i = 0; reduction == Reduction::divided && i < size(); ++i)
      scale_[i] = 1 / std::sqrt(uniquenesses[i]);
  }

  Index size() const override { return r_.size(); }
  double cost(Index vectors) const override { return r_.cost(vectors); }

  void apply(View<const double> x, View<double> y) override {
    copy(x, scaled_.reshape(x.rows, x.cols));
    scale_columns(scaled_.view().transposed(), scale_);
    r_.apply(scaled_.view(), y);
    for (Index j = 0; j < x.cols; ++j)
      for (Index i = 0; i < x.rows; ++i) y(i, j) = scale_[i] * y(i, j) - shift_[i] * x(i, j);
  }

  /// Forms the reduced matrix, from R's entries if they are known.
  Matrix<double> dense(View<const double> r) {
    Matrix<double> reduced(size(), size());
    if (r.rows == 0) {
      apply(identity(size()).view(), reduced.view());
      return reduced;
    }
    for (Index j = 0; j < size(); ++j) {
      for (Index i = j; i < size(); ++i) reduced(i, j) = scale_[i] * r(i, j) * scale_[j];
      reduced(j, j) -= shift_[j];
    }
    return reduced;
  }

 private:
  SymmetricOperator& r_;
  Vector scale_, shift_;
  Matrix<double> scaled_;
};

}  // namespace

ReducedSpectrum::ReducedSpectrum(SymmetricOperator& correlations, View<const double> matrix,
                                 Index factors, std::uint64_t seed)
    : correlations_(correlations),
      matrix_(matrix),
      factors_(factors),
      direct_(size() < std::max<Index>(64, 7 * (factors + extra_vectors))),
      random_(seed),
      previous_uniquenesses_(size(), 1.0) {
  if (direct_) return;
  pairs_.vectors = Matrix<double>(size(), factors + extra_vectors);
  fill_uniform(pairs_.vectors.view(), random_);
}

const Eigenpairs& ReducedSpectrum::at(const Vector& uniquenesses, Reduction reduction,
                                      double tolerance) {
  if (before_each_pass) before_each_pass();
  if (direct_scaled_eigenpairs && reduction == Reduction::divided)
    return pairs_ = direct_scaled_eigenpairs(uniquenesses);
  ReducedOperator op(correlations_, uniquenesses, reduction);
  if (direct_) return pairs_ = largest_eigenpairs(op.dense(matrix_).view(), factors_);

  // The loadings, Ψ^½·V for `Reduction::divided`, change far less with ψ than V does.
  Vector rescaling(size(), 1.0);
  for (Index i = 0; reduction == Reduction::divided && i < size(); ++i)
    rescaling[i] = std::sqrt(previous_uniquenesses_[i] / uniquenesses[i]);
  scale_columns(pairs_.vectors.view().transposed(), rescaling);
  if (reduction == Reduction::divided) previous_uniquenesses_ = uniquenesses;

  const Index k = factors_, block = k + extra_vectors;
  KrylovBasis basis({nullptr, size(), 0}, pairs_.vectors.view(), 6 * block, random_);
  // The optimiser calls again with these vectors, so slow convergence can continue then.
  constexpr int max_steps = 300;
  for (int step = 1;; ++step) {
    basis.grow(op);
    if (step == 1 && pairs_.values.empty()) continue;  // A random block cannot show the gap.
    const RitzPairs ritz = basis.ritz_pairs();
    const Vector& values = ritz.pairs.values;
    // A vector's angle to the true span is about its residual divided by its eigenvalue gap.
    bool converged = true;
    for (Index j = 0; j < k; ++j)
      converged &= ritz.residuals[j] <= tolerance * (values[j] - values[k]) + 1e-13 * values[0];
    if (converged || step == max_steps)
      return pairs_ = {Vector(values.begin(), values.begin() + block),
                       basis.ritz_vectors(ritz, block)};
    if (basis.full()) basis.restart(ritz, 2 * block);
  }
}

}  // namespace loadstone
