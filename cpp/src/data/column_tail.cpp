#include "data/column_tail.hpp"

#include <algorithm>
#include <cmath>

namespace loadstone {
namespace {

constexpr int tail_size = 10;

bool is_multiple(double x, double unit) {
  const double units = x / unit;
  return std::abs(units - std::rint(units)) <= (unit == 1 ? 0 : 2e-7 * std::abs(units));
}

}  // namespace

double customary_code(double x) {
  const double size = std::abs(x);
  if (!(size >= 1 && size < 1e12)) return 0;
  double power = 10;
  while (power <= size) power *= 10;
  if (size == std::floor(size)) {
    if (size < 10) return x < 0 || x >= 7 ? x : 0;
    const double ones = (power - 1) / 9;
    return size >= power - 4 || size == 7 * ones || size == 8 * ones ? x : 0;
  }
  for (double parts : {10.0, 100.0})
    if (const double code = (power * parts - 1) / parts;
        power > 10 && static_cast<float>(code) == static_cast<float>(size))
      return std::copysign(code, x);
  return 0;
}

void ColumnTail::add(double cell) {
  const double x = sign * cell;
  if (x < inner_ && ((cell > 0 && cell < 8) || !customary_code(cell))) inner_ = x;
  if (levels_.size() == max_levels && x < levels_.back().value) return;
  const auto at = std::ranges::find_if(levels_, [&](Level level) { return level.value <= x; });
  if (at != levels_.end() && at->value == x) return void(++at->count);
  levels_.insert(at, {x, 1});
  if (levels_.size() > max_levels) levels_.pop_back();
  if (!customary_code(cell))
    while (resolution_ > 0.005 && !is_multiple(x, resolution_)) resolution_ /= 10;
}

std::size_t ColumnTail::cut(std::size_t limit) const {
  std::size_t codes = 0;
  limit = std::min(limit, levels_.size() - 1);
  for (std::size_t i = 0; i < limit && customary_code(sign * levels_[i].value); ++i) {
    const double next = levels_[i + 1].value, gap = levels_[i].value - next;
    const double range = next - std::min(inner_, next), outermost = levels_[0].value;
    // Negative codes among values that are never negative need no wide gap, unless they could be
    // the lower half of a scale such as −3 to 3.
    const bool is_half = outermost < 7 && opposite < 3 * outermost;
    if (sign < 0 && next <= 0 ? outermost == 1 || (gap >= 2 && !is_half)
                              : gap >= std::max(2.0, range / 4))
      codes = i + 1;
  }
  return codes;
}

bool ColumnTail::adjoins_zero() const {
  return resolution_ == 1 && levels_[0].value == 1 && levels_.size() > 1 && levels_[1].value == 0;
}

bool ColumnTail::is_closed() const {
  // Signs and centred genotypes are data.
  const bool is_signs = resolution_ == 1 && levels_[0].value == 1 && opposite == 1;
  return std::isfinite(inner_) &&
         (separated().empty() || is_signs || (adjoins_zero() && opposite < 4));
}

void ColumnTail::settle() {
  while (cut(limit_) > 1 && cut(cut(limit_) - 1) > 0 && probability(1) > 0.005)
    limit_ = cut(limit_) - 1;
}

double ColumnTail::probability(Index copies) const {
  const std::span<const Level> codes = separated(), rest = std::span(levels_).subspan(codes.size());
  if (codes.empty() || rest.size() < 2 || adjoins_zero() || inner_ > rest[1].value) return 1;
  const double code = codes.back().value, top = rest[0].value;
  double m = 0;
  for (const Level& level : codes.subspan(cut(codes.size() - 1))) m += level.count;

  // Values that come in steps, such as doses of 1, 3 and 9, are taken to fill those steps.
  double step = rest[0].count > 1 || rest[1].count > 1 ? top - rest[1].value : resolution_;
  if ((sign > 0 || top > 0) && (code - top < 2 * step || (code < 10 && step > 1))) return 1;
  step = std::min(step, (code - top) / 2);

  // The tail is taken to be Pareto, so that the logarithms have exponential spacings (Hill, 1975).
  // Ties are spread evenly over their step. A pile at the origin, as of zeros, is no part of it.
  const double origin = top > 0 ? std::max(inner_, 0.0) : inner_;
  const auto log_of = [&](double x) { return std::log(x - origin + step); };
  double sum = 0, last = INFINITY, n = m, width = 0;
  int k = -1;
  for (const Level& level : rest) {
    if (level.value <= origin) break;
    const Index ties = level.count * copies;
    n += ties, width = top - level.value + step * (1 + codes.size());
    for (Index i = 0; i < ties && k < tail_size; ++i, ++k)
      sum += last = std::min(last, log_of(level.value + step * (0.5 - (i + 0.5) / ties)));
  }
  const double excess = sum - (k + 1) * last;
  if (k < 1) return 1;

  // The spacing below m values, times m, over the mean excess of the next k, is F(2, 2k).
  const auto beyond = [&](double x, double values) {
    return std::pow(1 + values * (log_of(x) - log_of(top + step / 2)) / excess, -k);
  };
  const double gap = beyond(code - step / 2, m);
  if (!(gap < 0.2)) return 1;
  // A value of the tail must also fall on the code exactly, and so must the next two.
  const double hit = 1 - beyond(code + step / 2, 1) / beyond(code - step / 2, 1);
  // Values that have no tail, but are spread evenly, leave the gap empty with this probability.
  const double if_even = std::pow(width / (width + code - top - step), n);
  return std::max(gap * std::pow(hit, std::min(m, 3.0)), if_even);
}

}  // namespace loadstone
