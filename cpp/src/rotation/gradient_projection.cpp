#include "rotation/gradient_projection.hpp"

#include <array>
#include <cmath>

#include "linalg/multiply.hpp"
#include "linalg/small.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

// The tolerance applies to the projected gradient's norm, relative to the criterion's terms.
constexpr double tolerance = 1e-9;
constexpr int max_steps = 20'000;

void set_product(View<const double> a, View<const double> b, View<double> c) {
  set_zero(c);
  multiply_add(a, b, c);
}

/// Normalises T's columns, and if `orthogonal` orthogonalises them by Gram-Schmidt.
void retract(View<double> t, bool orthogonal) {
  const auto dot = [&](Index a, Index b) {
    double sum = 0;
    for (Index i = 0; i < t.rows; ++i) sum += t(i, a) * t(i, b);
    return sum;
  };
  for (Index j = 0; j < t.cols; ++j) {
    const double scale = 1 / std::sqrt(dot(j, j));
    for (Index i = 0; i < t.rows; ++i) t(i, j) *= scale;
    for (Index l = j + 1; orthogonal && l < t.cols; ++l) {
      const double overlap = dot(j, l);
      for (Index i = 0; i < t.rows; ++i) t(i, l) -= overlap * t(i, j);
    }
  }
}

}  // namespace

GradientProjection::GradientProjection(View<const double> loadings, const Criterion& criterion,
                                       bool orthogonal)
    : a_(loadings), criterion_(criterion), orthogonal_(orthogonal), scratch_(a_.rows + a_.cols) {
  for (Matrix<double>* m : {&loadings_, &loadings_gradient_}) m->reshape(a_.rows, a_.cols);
  for (Matrix<double>* m : {&matrix_gradient_, &work_, &point_.t, &point_.matrix, &point_.gradient,
                            &next_.t, &next_.matrix, &next_.gradient})
    m->reshape(a_.cols, a_.cols);
}

/// The projected gradient is G − T·sym(TᵀG), where G = Aᵀ·∂f/∂L.
void GradientProjection::project_orthogonal(Point& point) {
  const View<double> s = work_.view();
  set_product(point.t.view().transposed(), matrix_gradient_.view(), s);
  for (Index j = 0; j < s.cols; ++j)
    for (Index i = 0; i <= j; ++i) s(i, j) = s(j, i) = -(s(i, j) + s(j, i)) / 2;
  copy(matrix_gradient_.view(), point.gradient.view());
  multiply_add(point.t.view(), s, point.gradient.view());
}

/// The projected gradient is G − T·diag(TᵀG), where G = −M·(Aᵀ·∂f/∂L)ᵀ·M.
void GradientProjection::project_oblique(Point& point) {
  const View<double> g = point.gradient.view();
  set_product(point.matrix.view(), matrix_gradient_.view().transposed(), work_.view());
  set_product(work_.view(), point.matrix.view(), g);
  for (Index j = 0; j < g.cols; ++j) {
    double overlap = 0;
    for (Index i = 0; i < g.rows; ++i) overlap += point.t(i, j) * g(i, j);
    for (Index i = 0; i < g.rows; ++i) g(i, j) = overlap * point.t(i, j) - g(i, j);
  }
}

/// Evaluates the criterion and its gradient at the point's T. Returns false where it is undefined.
bool GradientProjection::evaluate(Point& point) {
  if (orthogonal_) {
    copy(point.t.view(), point.matrix.view());
  } else {
    copy(point.t.view().transposed(), work_.view());
    if (!invert(work_.view(), point.matrix.view())) return false;
  }
  set_product(a_, point.matrix.view(), loadings_.view());
  point.value = criterion_(loadings_.view(), loadings_gradient_.view(), scratch_.data());
  set_product(a_.transposed(), loadings_gradient_.view(), matrix_gradient_.view());
  point.magnitude = std::sqrt(inner_product(matrix_gradient_.view(), matrix_gradient_.view()));
  orthogonal_ ? project_orthogonal(point) : project_oblique(point);
  return std::isfinite(point.value);
}

LocalOptimum GradientProjection::minimize(View<const double> start,
                                          const std::atomic<bool>& abandoned) {
  const Index k = a_.cols;
  copy(start, point_.t.view());
  retract(point_.t.view(), true);
  if (!evaluate(point_)) return {identity(k), HUGE_VAL};

  // The floor on the magnitude serves a start that is already optimal, whose gradient vanishes.
  const double squares = inner_product(a_, a_);
  LocalOptimum optimum{
      {}, 0, std::max(point_.magnitude, 1e-4 * squares * std::min(1.0, squares / a_.rows))};
  // Barzilai-Borwein steps are not monotone, so a step need only beat the worst recent value.
  std::array<double, 10> recent;
  recent.fill(point_.value);
  for (double length = 0.5 / optimum.magnitude; optimum.steps < max_steps; ++optimum.steps) {
    if (before_each_pass) before_each_pass();
    if (abandoned) break;
    const double squared_norm = inner_product(point_.gradient.view(), point_.gradient.view());
    optimum.converged = std::sqrt(squared_norm) <= tolerance * optimum.magnitude;
    if (optimum.converged) break;

    const double reference = *std::max_element(recent.begin(), recent.end()) +
                             1e-13 * (optimum.magnitude + std::abs(point_.value));
    length = std::min(length, 1 / std::sqrt(squared_norm));
    int halvings = 0;
    for (; halvings < 50; ++halvings, length /= 2) {
      for (Index j = 0; j < k; ++j)
        for (Index i = 0; i < k; ++i)
          next_.t(i, j) = point_.t(i, j) - length * point_.gradient(i, j);
      retract(next_.t.view(), orthogonal_);
      if (evaluate(next_) && next_.value <= reference - 1e-4 * length * squared_norm) break;
    }
    if (halvings == 50) break;

    double ss = 0, sy = 0, yy = 0;
    for (Index j = 0; j < k; ++j) {
      for (Index i = 0; i < k; ++i) {
        const double s = next_.t(i, j) - point_.t(i, j),
                     y = next_.gradient(i, j) - point_.gradient(i, j);
        ss += s * s, sy += s * y, yy += y * y;
      }
    }
    length = sy <= 0 ? 4 * length : optimum.steps % 2 == 0 ? sy / yy : ss / sy;
    std::swap(point_, next_);
    recent[optimum.steps % recent.size()] = point_.value;
  }
  optimum.matrix = Matrix<double>::copy_of(point_.matrix.view());
  optimum.value = point_.value;
  return optimum;
}

}  // namespace loadstone
