#include "factor/minimize.hpp"

#include <cmath>
#include <deque>
#include <numeric>

#include "linalg/multiply.hpp"
#include "linalg/orthonormalize.hpp"

namespace loadstone {
namespace {

constexpr double gradient_tolerance = 1e-7;

double dot(const Vector& a, const Vector& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(Vector& y, double factor, const Vector& x) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += factor * x[i];
}

Vector elementwise_product(Vector a, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] *= b[i];
  return a;
}

double largest_magnitude(const Vector& values) {
  double largest = 0;
  for (double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

/// Solves (P∘P + ridge)·d = b roughly, by conjugate gradients, on the variables where `free` is 1.
Vector solve_hessian(View<const double> v, const Vector& free, Vector residual) {
  constexpr double ridge = 1e-5;  // P∘P is singular when the model is not identified.
  const Index p = v.rows;
  Vector leverage = column_norms(v.transposed()), inverse_diagonal(p), d(p), direction(p);
  for (Index i = 0; i < p; ++i) {
    leverage[i] *= leverage[i];
    inverse_diagonal[i] = free[i] / ((1 - leverage[i]) * (1 - leverage[i]) + ridge);
  }
  // (P∘P)·u = (1 − 2·leverage)∘u + diag(V·(Vᵀ·diag(u)·V)·Vᵀ).
  const auto hessian_times = [&](const Vector& u) {
    auto weighted = Matrix<double>::copy_of(v);
    scale_columns(weighted.view().transposed(), u);
    const Matrix<double> mixed = multiply(v, multiply(v.transposed(), weighted.view()).view());
    Vector product(p);
    for (Index i = 0; i < p; ++i) product[i] = (1 + ridge - 2 * leverage[i]) * u[i];
    for (Index j = 0; j < v.cols; ++j)
      for (Index i = 0; i < p; ++i) product[i] += mixed(i, j) * v(i, j);
    return product;
  };
  double initial_norm = 0, previous_norm = 0;
  for (int step = 0; step < 30; ++step) {
    Vector z = elementwise_product(residual, inverse_diagonal);
    const double norm = dot(z, residual);
    if (step == 0) initial_norm = norm;
    if (norm <= 1e-5 * initial_norm) break;
    if (step > 0) add_multiple(z, norm / previous_norm, direction);
    direction = std::move(z), previous_norm = norm;
    const Vector product = hessian_times(direction);
    const double length = norm / dot(direction, product);
    add_multiple(d, length, direction);
    add_multiple(residual, -length, product);
  }
  return d;
}

/// A secant pair is a step s and the change y in the gradient along it. Its curvature is sᵀy.
struct Secant {
  Vector s, y;
  double curvature;
};

/// Returns H⁻¹·g by the two-loop recursion of L-BFGS.
Vector quasi_newton(const std::deque<Secant>& history, View<const double> v, const Vector& free,
                    Vector g) {
  Vector alpha(history.size());
  for (std::size_t m = history.size(); m-- > 0;) {
    alpha[m] = dot(history[m].s, g) / history[m].curvature;
    add_multiple(g, -alpha[m], history[m].y);
  }
  Vector d = solve_hessian(v, free, std::move(g));
  for (std::size_t m = 0; m < history.size(); ++m)
    add_multiple(d, alpha[m] - dot(history[m].y, d) / history[m].curvature, history[m].s);
  return d;
}

class Search {
 public:
  Search(ReducedSpectrum& spectrum, const FitFunction& function, Vector lower_bounds)
      : spectrum_(spectrum),
        function_(function),
        low_(std::move(lower_bounds)),
        high_(function.parameter_of(1)) {
    for (double& bound : low_) bound = function.parameter_of(bound);
  }

  Minimum run(Vector start, int max_steps) {
    for (std::size_t i = 0; i < start.size(); ++i) start[i] = std::clamp(start[i], low_[i], high_);
    current_ = function_.evaluate(spectrum_, std::move(start), tolerance_);
    bool converged = false;
    int step = 0;
    for (;; ++step) {
      const Vector g = free_gradient();
      const double gradient_norm = largest_magnitude(g);
      converged = gradient_norm <= gradient_tolerance && (spectrum_.exact() || tolerance_ <= 1e-7);
      if (converged || step >= max_steps) break;
      // Early steps need only rough eigenvectors.
      tolerance_ = std::clamp(1e-2 * gradient_norm, 1e-9, tolerance_);
      if (take_step(g, quasi_newton(history_, current_.directions.view(), free_, g))) continue;
      history_.clear();
      if (!take_step(g, g)) break;
    }
    std::vector<bool> on_bound;
    for (std::size_t i = 0; i < low_.size(); ++i)
      on_bound.push_back(current_.parameters[i] <= low_[i]);
    return {std::move(current_), converged, std::move(on_bound), step};
  }

 private:
  /// Returns the projected gradient, which is zero for a parameter that is held at a bound.
  Vector free_gradient() {
    Vector free(current_.parameters.size());
    for (std::size_t i = 0; i < free.size(); ++i)
      free[i] = current_.gradient[i] > 0 ? current_.parameters[i] > low_[i]
                                         : current_.parameters[i] < high_;
    if (free != free_) history_.clear();
    free_ = std::move(free);
    return elementwise_product(current_.gradient, free_);
  }

  /// Moves against `d`, backtracking until the discrepancy falls. Returns whether it did.
  bool take_step(const Vector& g, const Vector& d) {
    double length = std::min(1.0, function_.longest_step / largest_magnitude(d));
    for (int attempt = 0; attempt < 20; ++attempt, length /= 3) {
      Vector x = current_.parameters, s(x.size());
      for (std::size_t i = 0; i < x.size(); ++i) {
        x[i] = std::clamp(x[i] - length * d[i], low_[i], high_);
        s[i] = x[i] - current_.parameters[i];
      }
      const double slope = dot(g, s);
      if (slope > 0) continue;
      Evaluation next = function_.evaluate(spectrum_, std::move(x), tolerance_);
      if (!(next.value <= current_.value + 1e-4 * slope + next.rounding)) continue;

      Vector y = elementwise_product(next.gradient, free_);
      add_multiple(y, -1, g);
      if (const double curvature = dot(s, y); curvature > 1e-8 * dot(s, s))
        history_.push_back({std::move(s), std::move(y), curvature});
      if (history_.size() > 12) history_.pop_front();
      current_ = std::move(next);
      return true;
    }
    return false;
  }

  ReducedSpectrum& spectrum_;
  const FitFunction& function_;
  Vector low_;
  double high_;
  double tolerance_ = 1e-3;  // A rougher first gradient would spoil the first secant pair.
  Evaluation current_;
  Vector free_;
  std::deque<Secant> history_;
};

}  // namespace

Minimum minimize(ReducedSpectrum& spectrum, const FitFunction& function, Vector start,
                 const Vector& lower_bounds, int max_steps) {
  return Search(spectrum, function, lower_bounds).run(std::move(start), max_steps);
}

}  // namespace loadstone
