#include "linalg/lanczos.hpp"

#include <cmath>
#include <numeric>

#include "linalg/krylov_basis.hpp"
#include "linalg/symmetric_eigen.hpp"

namespace loadstone {
namespace {

/// A product with a few vectors takes no longer than reading the matrix, and saves products.
Index block_size(Index count) { return count <= 64 ? 8 : 16; }

Index least_capacity(Index count) { return count + 4 * block_size(count); }
Index best_capacity(Index count) { return 2 * count + 16 * block_size(count); }

/// The cost of the eigenpairs of T.
double cost_of_ritz_pairs(Index size) { return 1.5 * symmetric_eigen_cost(size, size); }

/// The cost of a product and of orthogonalising it against `size` vectors.
double cost_of_step(const SymmetricOperator& op, Index block, Index size) {
  constexpr double small_algebra = 1e6;
  return small_algebra + op.cost(block) + 16.0 * op.size() * block * (size + 4 * block);
}

Eigenpairs merged(const Eigenpairs& a, const Eigenpairs& b) {
  const Index in_a = std::ssize(a.values), total = in_a + std::ssize(b.values);
  Eigenpairs both{Vector(total), Matrix<double>(b.vectors.rows(), total)};
  for (Index i = 0, j = 0; i + j < total;) {
    const bool from_a = i < in_a && (j == total - in_a || a.values[i] >= b.values[j]);
    const Eigenpairs& from = from_a ? a : b;
    const Index to = i + j, at = from_a ? i++ : j++;
    both.values[to] = from.values[at];
    std::copy_n(&from.vectors(0, at), from.vectors.rows(), &both.vectors(0, to));
  }
  return both;
}

class Search {
 public:
  Search(SymmetricOperator& op, Index count, const LanczosOptions& options)
      : op_(op),
        count_(count),
        block_(block_size(count)),
        options_(options),
        random_(options.seed),
        found_{{}, Matrix<double>(op.size(), 0)} {}

  std::optional<Eigenpairs> run() {
    for (Index wanted = count_;;) {
      std::optional<Eigenpairs> more = converge(wanted);
      if (!more) return {};
      const Vector& values = more->values;
      const double tolerance = tolerance_for(values, std::ssize(values));
      found_ = merged(found_, *more);
      const Index lacking = count_ - std::ssize(found_.values);
      if (lacking <= 0 && ceiling(values, tolerance) <= found_.values[count_ - 1] + tolerance)
        break;
      wanted = lacking > 0 ? lacking : std::min(block_, count_);
    }
    found_.keep(count_);
    return std::move(found_);
  }

 private:
  double noise() const { return found_.values.empty() ? 0 : options_.noise * found_.values[0]; }

  /// Every residual meets the tolerance of the least wanted eigenvalue: a deflated vector's
  /// residual becomes part of the residuals of those that are found after it.
  double tolerance_for(const Vector& values, Index wanted) const {
    const double norm = std::max(std::abs(values.front()), std::abs(values.back()));
    return options_.relative * std::abs(values[wanted - 1]) + options_.rounding * norm + noise();
  }

  /// The largest eigenvalue that a run with these results can have left behind. A block finds no
  /// more copies of an eigenvalue than it has vectors, and every residual passes all the same.
  double ceiling(const Vector& values, double tolerance) const {
    for (Index j = 0; j + block_ <= std::ssize(values); ++j)
      if (values[j] - values[j + block_ - 1] <= 100 * tolerance) return values[j];
    return values.back();
  }

  /// How many of the wanted eigenvalues this run resolves.
  Index resolved(const Vector& values, Index wanted) const {
    if (options_.resolution == 0 || values[0] <= noise()) return wanted;
    return std::count_if(values.begin(), values.begin() + wanted,
                         [&](double value) { return value >= options_.resolution * values[0]; });
  }

  /// A hopeful count of the steps that shrink a residual by `factor`. Each step raises the degree
  /// of a Chebyshev polynomial over the spectrum that the block does not cover.
  double steps_needed(const Vector& values, Index wanted, Index uncovered, double factor) const {
    const double edge = values[uncovered];
    const double gap = (values[wanted - 1] - edge) / (edge - values.back());
    return std::log(factor) / std::acosh(1 + 2 * gap);
  }

  /// One Lanczos run, from a fresh block, on the operator with all that is found deflated.
  std::optional<Eigenpairs> converge(Index wanted) {
    const Index room = op_.size() - found_.vectors.cols() - block_;
    const Index capacity = std::min(room, best_capacity(count_));
    if (capacity < wanted + 2 * block_) return {};
    Matrix<double> start(op_.size(), block_);
    fill_uniform(start.view(), random_);
    if (options_.entry_sizes) scale_columns(start.view().transposed(), *options_.entry_sizes);
    KrylovBasis basis(found_.vectors.view(), start.view(), capacity, random_);

    for (double unchecked = 0;;) {
      basis.grow(op_);
      const double step = cost_of_step(op_, block_, basis.size());
      spent_ += step;
      unchecked += step;
      const double check = cost_of_ritz_pairs(basis.size());
      if (!basis.full() && (basis.size() < wanted + block_ || unchecked < 2 * check)) continue;
      spent_ += check;
      unchecked = 0;

      const RitzPairs ritz = basis.ritz_pairs();
      const Vector& values = ritz.pairs.values;
      const double tolerance = tolerance_for(values, wanted);
      const Index count = resolved(values, wanted);
      const double worst =
          *std::max_element(ritz.residuals.begin(), ritz.residuals.begin() + count);
      if (worst <= tolerance)
        return Eigenpairs{Vector(values.begin(), values.begin() + count),
                          basis.ritz_vectors(ritz, count)};

      const auto too_slow = [&](Index uncovered, double allowed) {
        return step * steps_needed(values, count, uncovered, worst / tolerance) > allowed;
      };
      if (spent_ > 2 * options_.budget) return {};
      if (basis.size() >= count + 3 * block_) {
        if (too_slow(count - 1 + block_, options_.budget)) return {};
      } else if (2 * count <= block_ && options_.budget < 20 * step) {
        // With few steps to spare, the spread of the first block's own values must decide.
        if (too_slow(block_ - 1, 2 * options_.budget)) return {};
      }
      if (basis.full())
        basis.restart(ritz, std::min(wanted + (capacity - wanted) / 3, capacity - 2 * block_));
    }
  }

  SymmetricOperator& op_;
  Index count_, block_;
  LanczosOptions options_;
  Random random_;
  Eigenpairs found_;
  double spent_ = 0;
};

}  // namespace

bool lanczos_fits(Index size, Index count) {
  return size >= least_capacity(count) + block_size(count);
}

double lanczos_bytes(Index size, Index count) {
  return 8.0 * size * (best_capacity(count) + 2 * count + 8 * block_size(count));
}

double lanczos_least_cost(const SymmetricOperator& op, Index count, const LanczosOptions& options) {
  const Index block = block_size(count);
  const Index steps = 5 + 2 * count / block + static_cast<Index>(-std::log10(options.relative) / 2);
  const Index size = steps * block;
  return steps * cost_of_step(op, block, size / 2) + 2 * cost_of_ritz_pairs(size);
}

std::optional<Eigenpairs> lanczos(SymmetricOperator& op, Index count,
                                  const LanczosOptions& options) {
  if (!lanczos_fits(op.size(), count)) return {};
  return Search(op, count, options).run();
}

}  // namespace loadstone
