#include "correlation/exact_pairs.hpp"

#include <cmath>
#include <limits>

#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

struct Extent {
  double low = HUGE_VAL, high = -HUGE_VAL;

  void include(double value) { low = std::min(low, value), high = std::max(high, value); }
  /// Says whether the values differ by more than their rounding.
  bool varies() const {
    return high - low > 4 * std::numeric_limits<double>::epsilon() * std::max(-low, high);
  }
  /// Maps the values to [0, 1], where no square overflows.
  double position(double value) const { return (value / 2 - low / 2) / (high / 2 - low / 2); }
};

/// These are the running sums of Welford's algorithm.
struct Moments {
  Extent x_extent, y_extent;
  double count = 0, x_mean = 0, y_mean = 0, xx = 0, xy = 0, yy = 0;

  bool both_vary() const { return x_extent.varies() && y_extent.varies(); }
  void add(double x, double y) {
    const double u = x_extent.position(x) - x_mean, v = y_extent.position(y) - y_mean;
    const double share = 1 / ++count;
    x_mean += share * u, y_mean += share * v;
    xx += (1 - share) * u * u, xy += (1 - share) * u * v, yy += (1 - share) * v * v;
  }
};

/// Calls visit(pair, x, y) for each row that has both variables of a pair, in the order of the
/// rows.
void for_each_shared_row(const Cloud& cloud, const std::vector<Pair>& pairs, int threads,
                         auto visit) {
  const Index count = std::ssize(pairs);
  // The rows go in passes of a fraction of a second, between which the host can interrupt.
  for_each_piece({0, cloud.count()}, 128 * (1 + 200'000 / count), [&](Range rows) {
    const int workers = workers_for(100.0 * count * rows.size(), count, threads);
    parallel_for(workers, [&](int worker) {
      const Range own = share(count, worker, workers);
      Cloud::Reader<double> reader(cloud);
      for_each_piece(rows, 128, [&](Range piece) {
        const View<const double> a = reader.read_raw({0, cloud.dimension()}, piece);
        for (Index pair = own.begin; pair < own.end; ++pair) {
          for (Index row = 0; row < a.cols; ++row) {
            const double x = a(pairs[pair].i, row), y = a(pairs[pair].j, row);
            if (!std::isnan(x) && !std::isnan(y)) visit(pair, x, y);
          }
        }
      });
    });
  });
}

}  // namespace

Vector exact_correlations(const Cloud& cloud, const std::vector<Pair>& pairs, int threads) {
  if (pairs.empty()) return {};
  std::vector<Moments> moments(pairs.size());
  for_each_shared_row(cloud, pairs, threads, [&](Index pair, double x, double y) {
    moments[pair].x_extent.include(x), moments[pair].y_extent.include(y);
  });
  for_each_shared_row(cloud, pairs, threads, [&](Index pair, double x, double y) {
    if (moments[pair].both_vary()) moments[pair].add(x, y);
  });
  Vector correlations;
  for (const Moments& m : moments)
    correlations.push_back(m.both_vary() ? m.xy / std::sqrt(m.xx * m.yy) : std::nan(""));
  return correlations;
}

}  // namespace loadstone
