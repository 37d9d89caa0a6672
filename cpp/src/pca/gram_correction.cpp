#include "pca/gram_correction.hpp"

#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"
#include "linalg/random.hpp"
#include "linalg/symmetric_eigen.hpp"
#include "passes/cloud_operator.hpp"
#include "passes/gram.hpp"

namespace loadstone {
namespace {

constexpr Index probes = 4;

double largest_norm(View<const double> columns) {
  const Vector norms = column_norms(columns);
  return *std::max_element(norms.begin(), norms.end());
}

/// Makes the matrix exact on the span of V, and returns a bound on the norm of its error.
double correct_on_span(SymmetricOperator& exact, View<const double> v, View<double> matrix,
                       Random& random) {
  const Range leading{0, v.cols}, probe_cols{v.cols, v.cols + probes};
  Matrix<double> x(v.rows, probe_cols.end), errors(v.rows, probe_cols.end);
  copy(v, x.view().col_block(leading));
  fill_uniform(x.view().col_block(probe_cols), random);
  exact.apply(x.view(), errors.view());
  multiply_subtract(matrix, x.view(), errors.view());

  // With F = D − V·(VᵀD)/2, the correction is F·Vᵀ + V·Fᵀ.
  const View<double> f = errors.view().col_block(leading);
  Matrix<double> overlap = multiply(v.transposed(), f);
  scale_columns(overlap.view(), Vector(v.cols, 0.5));
  multiply_subtract(v, overlap.view(), f);
  multiply_add(f, v.transposed(), matrix);
  multiply_add(v, f.transposed(), matrix);
  mirror_lower_triangle(matrix);

  // ‖E·probe‖² averages ‖E‖_F², which is at least ‖E‖² and usually hundreds of times that. Even for
  // an E of rank one, four probes all fall twenty times short only 3 times in a million.
  return 20 * largest_norm(errors.view().col_block(probe_cols));
}

}  // namespace

Eigenpairs pairs_to_correct(View<const double> matrix, const Request& request) {
  auto scratch = Matrix<double>::copy_of(matrix);
  const Index count = std::min(request.count + 1, matrix.rows);
  return symmetric_eigen(scratch.view(), count, request.seed, request.threads);
}

std::optional<double> correct_gram(const Cloud& cloud, const Request& request, View<double> matrix,
                                   Eigenpairs& pairs) {
  const Index k = request.count;
  const Tolerance tolerance = Tolerance::of(cloud.source());
  CloudOperator<double> exact(cloud, request.threads);
  Random random(request.seed);
  // A second round helps with close eigenvalues, if it is cheaper than starting again in double.
  const int rounds = 3 * correction_cost(cloud, k) < gram_cost<double>(cloud) ? 2 : 1;
  for (int round = 0; round < rounds; ++round) {
    const auto v = Matrix<double>::copy_of(pairs.vectors.view().col_block({0, k}));
    const double error = correct_on_span(exact, v.view(), matrix, random);
    pairs = pairs_to_correct(matrix, request);
    // By Weyl's inequality, eigenvalues cannot change order across a gap of over twice the error.
    if (pairs.values[k - 1] - pairs.values[k] <= 2 * error) return {};

    auto out_of_span = Matrix<double>::copy_of(pairs.vectors.view().col_block({0, k}));
    multiply_subtract(v.view(), multiply(v.view().transposed(), out_of_span.view()).view(),
                      out_of_span.view());
    const double residual = error * largest_norm(out_of_span.view());
    if (residual <= tolerance.relative / 2 * pairs.values[k - 1])
      return residual + symmetric_eigen_rounding * pairs.values[0];
  }
  return {};
}

double correction_cost(const Cloud& cloud, Index count) {
  return CloudOperator<double>(cloud, 1).cost(count + probes);
}

}  // namespace loadstone
