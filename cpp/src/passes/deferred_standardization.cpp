#include "passes/deferred_standardization.hpp"

#include <cmath>

namespace loadstone {

template <class T>
std::optional<DeferredStandardization> DeferredStandardization::of(const Cloud& cloud) {
  // The cloud's largest standard deviation is about 1.
  constexpr double largest_mean = 16;
  constexpr double largest_unit = std::is_same_v<T, float> ? 1e12 : 1e100;
  if (cloud.fills_missing()) return {};
  const Standardization& z = cloud.standardization();
  Vector c(z.center.size()), d(c.size());
  for (std::size_t j = 0; j < c.size(); ++j) {
    d[j] = z.multiplier[j] * cloud.factor();
    c[j] = z.offset[j] * cloud.factor() - d[j] * z.center[j];
    const double unit = d[j] == 0 ? 1 : std::max(d[j], 1 / d[j]);
    if (!(std::abs(c[j]) <= largest_mean && unit <= largest_unit)) return {};
  }
  DeferredStandardization deferred;
  Vector s(cloud.row_factors().begin(), cloud.row_factors().end());
  if (cloud.points() == Points::rows) {
    deferred.left_ = std::move(d);
    deferred.a_ = std::move(c);
    deferred.right_ = deferred.b_ = std::move(s);
  } else {
    deferred.left_ = deferred.a_ = s.empty() ? Vector(cloud.dimension(), 1.0) : s;
    deferred.right_ = std::move(d);
    deferred.b_ = std::move(c);
  }
  return deferred;
}

template <class T>
Vector DeferredStandardization::scale_input(View<const double> x, View<T> scaled) const {
  Vector a_dot_x(x.cols);
  for (Index i = 0; i < x.rows; ++i) {
    for (Index j = 0; j < x.cols; ++j) {
      scaled(i, j) = static_cast<T>(left_[i] * x(i, j));
      a_dot_x[j] += a_[i] * x(i, j);
    }
  }
  return a_dot_x;
}

template <class T>
void DeferredStandardization::scale_middle(Range points, const Vector& a_dot_x, View<T> coordinates,
                                           Vector& sums) const {
  for (Index i = 0; i < coordinates.rows; ++i) {
    const double right = b_.empty() ? 1 : right_[points.begin + i];
    const double b = b_.empty() ? 1 : b_[points.begin + i];
    for (Index j = 0; j < coordinates.cols; ++j) {
      const double y = right * coordinates(i, j) + b * a_dot_x[j];
      coordinates(i, j) = static_cast<T>(right * y);
      sums[j] += b * y;
    }
  }
}

void DeferredStandardization::scale_output(const Vector& b_dot_y, View<double> product) const {
  for (Index j = 0; j < product.cols; ++j)
    for (Index i = 0; i < product.rows; ++i)
      product(i, j) = left_[i] * product(i, j) + a_[i] * b_dot_y[j];
}

template std::optional<DeferredStandardization> DeferredStandardization::of<float>(const Cloud&);
template std::optional<DeferredStandardization> DeferredStandardization::of<double>(const Cloud&);
template Vector DeferredStandardization::scale_input(View<const double>, View<float>) const;
template Vector DeferredStandardization::scale_input(View<const double>, View<double>) const;
template void DeferredStandardization::scale_middle(Range, const Vector&, View<float>,
                                                    Vector&) const;
template void DeferredStandardization::scale_middle(Range, const Vector&, View<double>,
                                                    Vector&) const;

}  // namespace loadstone
