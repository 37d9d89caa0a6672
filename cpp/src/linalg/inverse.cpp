#include "linalg/inverse.hpp"

#include "linalg/blas_threads.hpp"
#include "linalg/lapack.hpp"
#include "loadstone/errors.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {

Matrix<double> inverse_from_cholesky(View<const double> r, int threads) {
  const Index n = r.rows;
  if (r.cols != n) throw InputError("a Cholesky factor must be square");
  const SerialBlas serial;
  const ThreadedBlas threaded(1.0 * n * n * n, threads);
  auto root = Matrix<double>::copy_of(r);
  lapack::invert_triangle(root.view());
  check_interrupt();
  auto inverse = Matrix<double>::zeros(n, n);
  for_each_piece({0, n}, 256, [&](Range cols) {
    check_interrupt();
    const Range rows{0, cols.end};  // These columns of R⁻¹ are 0 in the other rows.
    lapack::syrk<double>(root.view().block(rows, cols), inverse.view().block(rows, rows));
  });
  mirror_lower_triangle(inverse.view());
  return inverse;
}

}  // namespace loadstone
