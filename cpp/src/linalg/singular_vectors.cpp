// A large matrix goes through the steps of LAPACK's dgesdd one at a time. The work can then be
// interrupted, and only the wanted vectors are transformed back.
#include "linalg/singular_vectors.hpp"

#include <optional>

#include "linalg/blas_threads.hpp"
#include "linalg/lapack.hpp"
#include "linalg/tridiagonalization.hpp"
#include "parallel/interrupts.hpp"

namespace loadstone {
namespace {

Eigenpairs leading_pairs(lapack::Svd svd, Index count) {
  svd.values.resize(count);
  return {std::move(svd.values),
          Matrix<double>::copy_of(svd.vt.view().row_block({0, count}).transposed())};
}

std::optional<Eigenpairs> in_steps(View<const double> a, Index count, int threads) {
  auto reflections = Matrix<double>::copy_of(a);
  std::optional<lapack::Svd> svd;
  {
    const ThreadedBlas threaded(svd_cost(a.rows), threads);
    Vector diagonal(a.rows), off_diagonal(a.rows);
    lapack::bidiagonalize(reflections.view(), diagonal.data(), off_diagonal.data());
    svd = lapack::bidiagonal_svd(std::move(diagonal), std::move(off_diagonal));
  }
  if (!svd) return {};
  Eigenpairs pairs = leading_pairs(std::move(*svd), count);
  apply_reflections(reflections.view(), pairs.vectors.view(), threads);
  return pairs;
}

}  // namespace

Eigenpairs right_singular_pairs(View<const double> a, Index count, int threads) {
  if (svd_cost(a.rows) > longest_call) {
    if (auto pairs = in_steps(a, count, threads)) return std::move(*pairs);
  }
  const ThreadedBlas threaded(svd_cost(a.rows), threads);
  return leading_pairs(lapack::svd(a), count);
}

}  // namespace loadstone
