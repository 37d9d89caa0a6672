#include "correlation/spearman.hpp"

#include <cmath>

namespace loadstone {

void counts_to_ranks(Vector& counts) {
  double below = 0;
  for (double& entry : counts) below += std::exchange(entry, below + (entry + 1) / 2);
}

double PairwiseSpearman::operator()(const Levels& x, const Levels& y) {
  const auto each_complete_row = [&](auto visit) {
    for (std::size_t row = 0; row < x.codes.size(); ++row)
      if (x.codes[row] < x.size() && y.codes[row] < y.size()) visit(x.codes[row], y.codes[row]);
  };
  x_ranks_.assign(x.size(), 0);
  y_ranks_.assign(y.size(), 0);
  Index count = 0;
  each_complete_row([&](int a, int b) { ++x_ranks_[a], ++y_ranks_[b], ++count; });
  counts_to_ranks(x_ranks_);
  counts_to_ranks(y_ranks_);
  const double mean_rank = (count + 1) / 2.0;
  double xx = 0, xy = 0, yy = 0;
  each_complete_row([&](int a, int b) {
    const double u = x_ranks_[a] - mean_rank, v = y_ranks_[b] - mean_rank;
    xx += u * u, xy += u * v, yy += v * v;
  });
  return std::clamp(xy / std::sqrt(xx * yy), -1.0, 1.0);
}

}  // namespace loadstone
