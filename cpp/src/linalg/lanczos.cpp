#include "linalg/lanczos.hpp"

#include <cmath>

#include "linalg/krylov_basis.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace loadstone {
namespace {

/// A product with a few vectors takes no longer than reading the matrix, and saves products.
Index block_size(Index count) { return count <= 64 ? 8 : 16; }

/// Otherwise a narrow block takes the fewest vectors in all. Two are the least that show a tie.
Index block_size(const SymmetricOperator& op, Index count) {
  return block_size(count) / 8 * op.vectors_per_product();
}

Index min_capacity(Index count) { return count + 4 * block_size(count); }
Index preferred_capacity(Index count) { return 2 * count + 16 * block_size(count); }

double cost_of_ritz_pairs(Index size) { return 1.5 * symmetric_eigen_cost(size, size); }

/// A step is one product with the operator, and its orthogonalisation against `size` vectors.
double cost_of_step(const SymmetricOperator& op, Index block, Index size) {
  constexpr double overhead = 1e6;
  return overhead + op.cost(block) + 16.0 * op.size() * block * (size + 4 * block);
}

Eigenpairs merge_descending(const Eigenpairs& a, const Eigenpairs& b) {
  const Index in_a = std::ssize(a.values), total = in_a + std::ssize(b.values);
  Eigenpairs merged{Vector(total), Matrix<double>(b.vectors.rows(), total)};
  for (Index i = 0, j = 0; i + j < total;) {
    const bool from_a = i < in_a && (j == total - in_a || a.values[i] >= b.values[j]);
    const Eigenpairs& from = from_a ? a : b;
    const Index to = i + j, at = from_a ? i++ : j++;
    merged.values[to] = from.values[at];
    std::copy_n(&from.vectors(0, at), from.vectors.rows(), &merged.vectors(0, to));
  }
  return merged;
}

class LanczosSolver {
 public:
  LanczosSolver(SymmetricOperator& op, Index count, const LanczosOptions& options)
      : op_(op),
        count_(count),
        width_(block_size(op, count)),
        options_(options),
        random_(options.seed),
        locked_{{}, Matrix<double>(op.size(), 0)} {}

  std::optional<Eigenpairs> run() {
    for (Index requested = count_;;) {
      std::optional<Eigenpairs> new_pairs = run_once(requested);
      if (!new_pairs) return {};
      const Vector& values = new_pairs->values;
      const double tolerance = tolerance_for(values, std::ssize(values));
      locked_ = merge_descending(locked_, *new_pairs);
      const Index remaining = count_ - std::ssize(locked_.values);
      if (remaining <= 0 &&
          largest_missed(values, tolerance) <= locked_.values[count_ - 1] + tolerance)
        break;
      requested = remaining > 0 ? remaining : std::min(width_, count_);
    }
    locked_.keep(count_);
    return std::move(locked_);
  }

 private:
  double noise() const { return locked_.values.empty() ? 0 : options_.noise * locked_.values[0]; }

  /// Every residual must meet the tolerance of the smallest requested eigenvalue, because a
  /// deflated vector's residual becomes part of the residuals of the vectors that converge later.
  double tolerance_for(const Vector& values, Index requested) const {
    const double norm = std::max(std::abs(values.front()), std::abs(values.back()));
    return options_.relative * std::abs(values[requested - 1]) + options_.rounding * norm + noise();
  }

  /// Returns the largest eigenvalue that a run with these results can have missed. A block finds no
  /// more copies of a multiple eigenvalue than it has vectors, and the residuals do not show that.
  double largest_missed(const Vector& values, double tolerance) const {
    for (Index j = 0; j + width_ <= std::ssize(values); ++j)
      if (values[j] - values[j + width_ - 1] <= 100 * tolerance) return values[j];
    return values.back();
  }

  /// Counts the requested eigenvalues that are large enough for this run to resolve.
  Index count_resolved(const Vector& values, Index requested) const {
    if (options_.resolution == 0 || values[0] <= noise()) return requested;
    return std::count_if(values.begin(), values.begin() + requested,
                         [&](double value) { return value >= options_.resolution * values[0]; });
  }

  /// Estimates optimistically the steps that shrink a residual by `factor`. Each step raises the
  /// degree of a Chebyshev polynomial on the spectrum from values[uncovered] down.
  double steps_needed(const Vector& values, Index requested, Index uncovered, double factor) const {
    const double edge = values[uncovered];
    const double gap = (values[requested - 1] - edge) / (edge - values.back());
    return std::log(factor) / std::acosh(1 + 2 * gap);
  }

  /// Runs Lanczos once, from a random block, with the locked eigenvectors deflated.
  std::optional<Eigenpairs> run_once(Index requested) {
    const Index free_dimensions = op_.size() - locked_.vectors.cols() - width_;
    const Index capacity = std::min(free_dimensions, preferred_capacity(count_));
    if (capacity < requested + 2 * width_) return {};
    Matrix<double> start(op_.size(), width_);
    fill_uniform(start.view(), random_);
    if (options_.entry_sizes) scale_columns(start.view().transposed(), *options_.entry_sizes);
    KrylovBasis basis(locked_.vectors.view(), start.view(), capacity, random_, options_.threads);

    for (double cost_since_check = 0;;) {
      basis.grow(op_);
      const double step_cost = cost_of_step(op_, width_, basis.size());
      cost_so_far_ += step_cost;
      cost_since_check += step_cost;
      const double check_cost = cost_of_ritz_pairs(basis.size());
      if (!basis.full() && (basis.size() < requested + width_ || cost_since_check < 2 * check_cost))
        continue;
      cost_so_far_ += check_cost;
      cost_since_check = 0;

      const RitzPairs ritz = basis.ritz_pairs();
      const Vector& values = ritz.pairs.values;
      const double tolerance = tolerance_for(values, requested);
      const Index count = count_resolved(values, requested);
      const double residual =
          *std::max_element(ritz.residuals.begin(), ritz.residuals.begin() + count);
      if (residual <= tolerance)
        return Eigenpairs{Vector(values.begin(), values.begin() + count),
                          basis.ritz_vectors(ritz, count)};

      const auto too_slow = [&](Index uncovered, double limit) {
        return step_cost * steps_needed(values, count, uncovered, residual / tolerance) > limit;
      };
      if (cost_so_far_ > 2 * options_.budget) return {};
      if (basis.size() >= count + 3 * width_) {
        if (too_slow(count - 1 + width_, options_.budget)) return {};
      } else if (2 * count <= width_ && options_.budget < 20 * step_cost) {
        // The budget allows few steps, so the gap is estimated from the first block's Ritz values.
        if (too_slow(width_ - 1, 2 * options_.budget)) return {};
      }
      if (basis.full())
        basis.restart(ritz,
                      std::min(requested + (capacity - requested) / 3, capacity - 2 * width_));
    }
  }

  SymmetricOperator& op_;
  Index count_, width_;  // `width_` is the number of vectors in a block.
  LanczosOptions options_;
  Random random_;
  Eigenpairs locked_;  // the pairs that have converged
  double cost_so_far_ = 0;
};

}  // namespace

bool lanczos_fits(Index size, Index count) {
  return size >= min_capacity(count) + block_size(count);
}

double lanczos_bytes(Index size, Index count) {
  return 8.0 * size * (preferred_capacity(count) + 2 * count + 8 * block_size(count));
}

double lanczos_least_cost(const SymmetricOperator& op, Index count, const LanczosOptions& options) {
  const Index block = block_size(op, count);
  const Index steps = 5 + 2 * count / block + static_cast<Index>(-std::log10(options.relative) / 2);
  const Index size = steps * block;
  return steps * cost_of_step(op, block, size / 2) + 2 * cost_of_ritz_pairs(size);
}

std::optional<Eigenpairs> lanczos(SymmetricOperator& op, Index count,
                                  const LanczosOptions& options) {
  if (!lanczos_fits(op.size(), count)) return {};
  return LanczosSolver(op, count, options).run();
}

}  // namespace loadstone
