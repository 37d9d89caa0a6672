#include "pca/components.hpp"

#include <numeric>

#include "data/memory.hpp"
#include "linalg/lanczos.hpp"
#include "linalg/lapack.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace loadstone {
namespace {

Points with_fewer_dimensions(const Source& source) {
  return source.cols() <= source.rows() ? Points::rows : Points::columns;
}

/// Products are fastest on the cloud whose points are contiguous, unless its vectors are too long.
Points points_for_lanczos(const Cloud& cloud, Index count) {
  const Source& source = cloud.source();
  const bool by_row = source.order() == Order::row_major;
  const Index dimension = by_row ? source.cols() : source.rows();
  const Index points = by_row ? source.rows() : source.cols();
  if (dimension > 3 * points || lanczos_bytes(dimension, count) > cloud.bytes() / 8)
    return with_fewer_dimensions(source);
  return by_row ? Points::rows : Points::columns;
}

std::optional<Decomposition> by_lanczos_if_cheap(const PreparedData& data, const Request& request,
                                                 double budget) {
  const Cloud smaller = data.cloud(with_fewer_dimensions(*data.source));
  if (!lanczos_fits(smaller.dimension(), request.count)) return {};
  const Cloud operand = data.cloud(points_for_lanczos(smaller, request.count));
  // The margin allows for smaller eigenvalue gaps than the best-case cost assumes. Fewer components
  // leave more of a block to spare, and so converge sooner.
  const double margin = std::min(0.5 + 0.12 * request.count, 1.2);
  if (margin * lanczos_route_least_cost(operand, request) > budget) return {};
  if (!fits_in_memory(lanczos_bytes(operand.dimension(), request.count))) return {};
  return by_lanczos(operand, request, budget);
}

/// Computes ever more eigenpairs until they explain the requested variance, while that is cheap.
std::optional<Decomposition> by_lanczos_for_share(const PreparedData& data, const Request& request,
                                                  double budget) {
  Request trial = request;
  trial.target_sum = 0;
  // The first try may show that too many components are needed, so it gets little of the budget.
  for (trial.count = 8; trial.count < request.count;) {
    auto result = by_lanczos_if_cheap(data, trial, budget / (trial.count == 8 ? 8 : 2));
    if (!result) return {};
    const Vector& values = result->pairs.values;
    const double shortfall = request.target_sum - std::reduce(values.begin(), values.end());
    if (shortfall <= 1e-12 * request.target_sum) {
      request.trim(result->pairs);
      return result;
    }
    const double min_extra = std::min(shortfall / std::max(values.back(), 1e-9 * shortfall), 1e9);
    trial.count += std::max(trial.count, static_cast<Index>(2 * min_extra));
  }
  return {};
}

}  // namespace

Decomposition decompose(const PreparedData& data, const Request& request, Solver solver) {
  const Points smaller = with_fewer_dimensions(*data.source);
  const Cloud cloud = data.cloud(solver == Solver::covariance ? Points::rows
                                 : solver == Solver::gram     ? Points::columns
                                                              : smaller);
  const auto try_lanczos = [&](double budget) {
    return request.target_sum > 0 ? by_lanczos_for_share(data, request, budget)
                                  : by_lanczos_if_cheap(data, request, budget);
  };

  std::optional<Decomposition> result;
  const double gram_bytes = symmetric_eigen_bytes(cloud.dimension(), request.count);
  // Where the matrix does not fit, Lanczos is the only way to a given number of components.
  if (solver == Solver::lanczos ||
      (solver == Solver::automatic && request.target_sum <= 0 && !fits_in_memory(gram_bytes)))
    result = try_lanczos(
        100 * std::max(gram_route_cost(cloud, request), lanczos_route_least_cost(cloud, request)));
  else if (solver == Solver::automatic)
    result = try_lanczos(gram_route_cost(cloud, request));
  if (!result && solver != Solver::qr) {
    lapack::require_decomposable(cloud.dimension());
    require_memory(gram_bytes, ask_for_less, "decomposing a matrix of order ", cloud.dimension());
    result = by_gram_matrix(cloud, request);
    // Lanczos also resolves small eigenvalues, by deflation, and for a few is far cheaper than QR.
    if (!result && solver == Solver::automatic) result = try_lanczos(qr_route_cost(cloud));
  }
  return result ? std::move(*result) : by_qr(data.cloud(smaller), request);
}

}  // namespace loadstone
