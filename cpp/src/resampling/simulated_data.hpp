// Data sets are simulated to a design, and analysed as the real data was.
#pragma once

#include "linalg/random.hpp"
#include "loadstone/resampling.hpp"

namespace loadstone {

/// Throws InputError unless the design's parts agree.
void check_design(const Design& design, bool needs_cells);

/// Writes the values of `from`, each with a random sign.
template <class T, class To>
void flip_signs(std::span<const T> from, To* to, Random& random) {
  for (std::size_t first = 0; first < from.size(); first += 64) {
    std::uint64_t bits = random.bits();
    for (std::size_t i = first; i < std::min(first + 64, from.size()); ++i, bits >>= 1)
      to[i] = from[i] * static_cast<T>(1 - 2 * static_cast<int>(bits & 1));
  }
}

/// This holds one worker's simulated data set.
class SimulatedData {
 public:
  explicit SimulatedData(const Design& design)
      : design_(design), cells_(design.rows, design.cols) {}

  /// Draws independent normal columns, cuts them at the thresholds, and gives them the real data's
  /// pattern of missing values.
  void draw_normal(Random& random);

  /// Permutes each column's observed values, and leaves its missing values in place.
  void draw_permutation(Random& random);

  /// Gives each cell's deviation from its column's centre a random sign.
  void draw_signs(Random& random, const Vector& centers);

  DenseSource source() const { return DenseSource({cells_.view()}); }

  /// Throws InputError if a correlation is undefined, as when an item came out constant.
  Matrix<double> correlations() const {
    return correlation(source(), design_.method, design_.missing, 1).matrix;
  }

 private:
  bool discretize_and_mask(Index j);

  const Design& design_;
  Matrix<double> cells_;
  Vector observed_, shuffled_;
};

}  // namespace loadstone
