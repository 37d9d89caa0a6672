#include "linalg/random.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace loadstone {
namespace {

double gaussian(double x) { return std::exp(-x * x / 2); }

/// Marsaglia and Tsang's ziggurat covers the normal density with boxes of equal area. Box i is
/// edge[i] wide, and wholly under the curve as far as edge[i + 1]. Box 0 includes the tail.
struct Ziggurat {
  static constexpr int boxes = 256;
  static constexpr double tail_start = 3.6541528853610088;
  std::array<float, boxes + 1> edge{};

  Ziggurat() {
    const double tail =
        std::sqrt(std::numbers::pi / 2) * std::erfc(tail_start / std::numbers::sqrt2);
    const double area = tail_start * gaussian(tail_start) + tail;
    edge[0] = static_cast<float>(area / gaussian(tail_start));
    double x = tail_start;
    for (int i = 1; i < boxes; ++i) {
      edge[i] = static_cast<float>(x);
      if (i + 1 < boxes) x = std::sqrt(-2 * std::log(area / x + gaussian(x)));
    }
  }

  /// The low 8 bits pick a box, and the other 24 a signed position along it.
  float point(std::uint32_t random) const {
    return (static_cast<float>(static_cast<std::int32_t>(random) >> 8) + 0.5f) * 0x1p-23f *
           edge[random % boxes];
  }
  bool is_under_curve(float x, std::uint32_t random) const {
    return std::abs(x) < edge[random % boxes + 1];
  }
};

const Ziggurat ziggurat;

std::uint64_t split_mix(std::uint64_t& counter) {
  std::uint64_t z = counter += 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

}  // namespace

Random::Random(std::uint64_t seed, Index stream) {
  std::uint64_t counter = split_mix(seed) ^ static_cast<std::uint64_t>(stream);
  counter = split_mix(counter);
  for (std::uint64_t& word : state_) word = split_mix(counter);
}

float Random::normal_by_rejection(std::uint32_t random) {
  for (;; random = static_cast<std::uint32_t>(bits())) {
    const float x = ziggurat.point(random);
    if (ziggurat.is_under_curve(x, random)) return x;
    const std::uint32_t box = random % Ziggurat::boxes;
    while (box == 0) {  // This is Marsaglia's method for the tail.
      const double excess = -std::log(uniform()) / Ziggurat::tail_start;
      if (-2 * std::log(uniform()) > excess * excess)
        return std::copysign(static_cast<float>(Ziggurat::tail_start + excess), x);
    }
    const double low = gaussian(ziggurat.edge[box]), high = gaussian(ziggurat.edge[box + 1]);
    if (low + uniform() * (high - low) < gaussian(x)) return x;
  }
}

template <class T>
void Random::fill_normal(std::span<T> out) {
  Random local = *this;  // A local copy stays in registers.
  const auto normal = [&](std::uint32_t random) {
    float x = ziggurat.point(random);
    if (!ziggurat.is_under_curve(x, random)) [[unlikely]] {
      *this = local;
      x = normal_by_rejection(random);
      local = *this;
    }
    return x;
  };
  for (std::size_t i = 0; i < out.size(); i += 2) {
    const std::uint64_t random = local.bits();
    out[i] = normal(static_cast<std::uint32_t>(random));
    if (i + 1 < out.size()) out[i + 1] = normal(static_cast<std::uint32_t>(random >> 32));
  }
  *this = local;
}

template void Random::fill_normal(std::span<float>);
template void Random::fill_normal(std::span<double>);

// χ² is twice a gamma variable, drawn as by Marsaglia and Tsang (2000) for a shape of at least 1.
double Random::chi_square(double dof) {
  if (dof < 2) {
    const double shrinkage = std::pow(uniform(), 2 / dof);
    return chi_square(dof + 2) * shrinkage;
  }
  const double d = dof / 2 - 1.0 / 3, c = 1 / std::sqrt(9 * d);
  for (;;) {
    const double x = normal_by_rejection(static_cast<std::uint32_t>(bits()));
    const double root = 1 + c * x, v = root * root * root;
    if (v > 0 && std::log(uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return 2 * d * v;
  }
}

void fill_uniform(View<double> matrix, Random& random) {
  for (Index j = 0; j < matrix.cols; ++j)
    for (Index i = 0; i < matrix.rows; ++i)
      matrix(i, j) = (2 * random.uniform() - 1) * std::numbers::sqrt3;
}

}  // namespace loadstone
