// With ρ = sin θ, the bivariate normal distribution function at a corner (h, k) has the derivative
//   dΦ₂/dθ = exp(−(h² + k² − 2hk·sin θ) / (2cos²θ)) / 2π,
// and is Φ(h)·Φ(k) at θ = 0. So Φ₂ is updated by integrating over each short Newton step in θ.
#include "correlation/polychoric.hpp"

#include <array>
#include <numbers>

#include "correlation/normal.hpp"

namespace loadstone {
namespace {

using std::numbers::pi;

/// A node and weight of Gauss-Legendre quadrature on [−1, 1].
struct Node {
  double at, weight;
};
constexpr std::array<Node, 2> two_nodes{{{-0.5773502691896257, 1}, {0.5773502691896257, 1}}};
constexpr std::array<Node, 6> six_nodes{{{-0.9324695142031521, 0.1713244923791704},
                                         {-0.6612093864662645, 0.3607615730481386},
                                         {-0.2386191860831969, 0.4679139345726910},
                                         {0.2386191860831969, 0.4679139345726910},
                                         {0.6612093864662645, 0.3607615730481386},
                                         {0.9324695142031521, 0.1713244923791704}}};

}  // namespace

Vector thresholds_of(const Levels& item) {
  Vector thresholds;
  double below = 0;
  for (Index level = 0; level + 1 < item.size(); ++level)
    thresholds.push_back(normal_quantile((below += item.counts[level]) / item.observed));
  return thresholds;
}

/// Says whether no two observations are concordant, or no two are discordant. The likelihood then
/// rises all the way to −1 or 1. For two binary items this means that a cell is empty.
bool Polychoric::is_monotone() const {
  bool concordant = false, discordant = false;
  Index leftmost = cols_, rightmost = -1;  // These are of the occupied cells in earlier rows.
  for (Index i = 0; i < rows_; ++i) {
    const Index left = leftmost, right = rightmost;
    for (Index j = 0; j < cols_; ++j) {
      if (table_[i * (cols_ + 1) + j] == 0) continue;
      concordant |= j > left, discordant |= j < right;
      leftmost = std::min(leftmost, j), rightmost = std::max(rightmost, j);
    }
  }
  return !(concordant && discordant);
}

/// Independent items would put E rows in an empty cell. It gets E/(1 + E), its posterior mean under
/// an exponential prior of mean E, or the usual half row if that is less. So a cell that is
/// expected to be empty says next to nothing. The empty cells of a larger table are pooled, and
/// share that.
/// Returns whether the table is sparse.
bool Polychoric::fill_empty_cells() {
  const bool binary = rows_ == 2 && cols_ == 2, shrinks = empty_cells_ == EmptyCells::shrunk;
  if (!(binary || shrinks) || !is_monotone()) return false;
  const auto for_each_cell = [&](auto visit) {
    for (Index i = 0; i < rows_; ++i)
      for (Index j = 0; j < cols_; ++j) visit(i, j, table_[i * (cols_ + 1) + j]);
  };
  Vector row_sums(rows_), col_sums(cols_);
  double n = 0, expected = 0;
  for_each_cell([&](Index i, Index j, double count) {
    row_sums[i] += count, col_sums[j] += count, n += count;
  });
  for_each_cell([&](Index i, Index j, double count) {
    if (count == 0) expected += row_sums[i] * col_sums[j] / n;
  });
  // Chance leaves the cells empty with a probability of about exp(−ΣE). A larger table that is far
  // past that, such as an item's with itself, keeps its maximum of the likelihood.
  if (!binary && expected > 20) return false;
  for_each_cell([&](Index i, Index j, double& count) {
    if (count > 0) return;
    const double own = row_sums[i] * col_sums[j] / n;
    count = shrinks ? std::min(0.5, own / (1 + (binary ? own : expected))) : 0.5;
  });
  return expected < 5;  // This is Cochran's limit.
}

/// Fills the table, and returns Pearson's correlation of the codes.
double Polychoric::tabulate(const Levels& x, const Levels& y) {
  const Index width = cols_ + 1;  // Missing values go to an extra row and column.
  counts_.assign((rows_ + 1) * width, 0);
  for (std::size_t row = 0; row < x.codes.size(); ++row)
    ++counts_[x.codes[row] * width + y.codes[row]];
  table_.assign(counts_.begin(), counts_.end());
  sparse_ = fill_empty_cells();
  double n = 0, a = 0, b = 0, aa = 0, ab = 0, bb = 0;
  for (Index i = 0; i < rows_; ++i) {
    for (Index j = 0; j < cols_; ++j) {
      const double count = table_[i * width + j];
      n += count, a += count * i, b += count * j;
      aa += count * i * i, ab += count * i * j, bb += count * j * j;
    }
  }
  return (n * ab - a * b) / std::sqrt((n * aa - a * a) * (n * bb - b * b));
}

void Polychoric::integrate(double from, double to) {
  const auto add_interval = [&](const auto& nodes, double begin, double end) {
    for (const Node& node : nodes) {
      const double sine = std::sin((begin + end + node.at * (end - begin)) / 2);
      const double scale = -0.5 / (1 - sine * sine),
                   weight = node.weight * (end - begin) / (4 * pi);
      for (Index i = 1; i < rows_; ++i) {
        for (Index j = 1; j < cols_; ++j) {
          const double h = (*h_)[i - 1], k = (*k_)[j - 1];
          cdf_[i * (cols_ + 1) + j] +=
              weight * std::exp(scale * (h * h + k * k - 2 * h * k * sine));
        }
      }
    }
  };
  while (from != to) {
    // The integrand sharpens towards ±π/2, so the subintervals shrink with their distance from it.
    const double to_pole = pi / 2 - std::abs(from), longest = to_pole / 6;
    const double end = std::clamp(to, from - longest, from + longest);
    std::abs(end - from) < to_pole / 500 ? add_interval(two_nodes, from, end)
                                         : add_interval(six_nodes, from, end);
    from = end;
  }
}

/// A cell far from the diagonal has too small a probability to be a difference of Φ₂'s. That falls
/// to 0 at θ = ±π/2, so this integrates its derivative from there. Returns NaN for other cells.
double Polychoric::tail_probability(Index i, Index j, double angle) const {
  const double sign = angle < 0 ? -1 : 1;
  const auto edge = [](const Vector& thresholds, Index at) {
    return at == 0 ? -HUGE_VAL : at > std::ssize(thresholds) ? HUGE_VAL : thresholds[at - 1];
  };
  const double h[] = {edge(*h_, i), edge(*h_, i + 1)};
  const double k[] = {sign * edge(*k_, j + (angle < 0)), sign * edge(*k_, j + (angle >= 0))};
  const double gap = std::max(h[0] - k[1], k[0] - h[1]);
  if (!(gap > 0)) return std::nan("");
  double total = 0;
  for (double from = std::abs(angle), added = 1; added > 1e-12 * std::abs(total);) {
    // The integrand is like exp(−gap²/(2·to_pole²)), and falls by about e² in a subinterval.
    const double to_pole = pi / 2 - from,
                 width = std::min(to_pole / 6, 2 * to_pole * to_pole * to_pole / (gap * gap));
    added = 0;
    for (const Node& node : six_nodes) {
      const double sine = std::sin(from + width * (1 + node.at) / 2);
      for (int a : {0, 1})
        for (int b : {0, 1})
          if (std::isfinite(h[a] + k[b]))
            added += (a == b ? -1 : 1) * node.weight * width / (4 * pi) *
                     std::exp(-(h[a] * h[a] + k[b] * k[b] - 2 * h[a] * k[b] * sine) /
                              (2 - 2 * sine * sine));
    }
    total += added, from += width;
    added = std::abs(added);
  }
  return total;
}

double Polychoric::over_cell(const Vector& corners, Index i, Index j) const {
  const double *above = &corners[i * (cols_ + 1) + j], *below = above + cols_ + 1;
  return below[1] - below[0] - above[1] + above[0];
}

double Polychoric::cell_probability(Index i, Index j, double angle) const {
  const double probability = over_cell(cdf_, i, j);
  if (probability >= 1e-8) return probability;
  const double tail = tail_probability(i, j, angle);
  return std::isnan(tail) ? probability : tail;
}

/// Returns the first two derivatives of the log-likelihood in θ.
Polychoric::Derivatives Polychoric::derivatives_at(double angle) {
  const double sine = std::sin(angle), cosine = std::cos(angle);
  const Index width = cols_ + 1;
  for (Index i = 1; i < rows_; ++i) {
    for (Index j = 1; j < cols_; ++j) {
      const double h = (*h_)[i - 1], k = (*k_)[j - 1];
      const double quadratic = (h * h + k * k - 2 * h * k * sine) / (cosine * cosine);
      density_[i * width + j] = std::exp(-quadratic / 2) / (2 * pi);
      density_slope_[i * width + j] = density_[i * width + j] * (h * k - quadratic * sine) / cosine;
    }
  }
  Derivatives derivatives{0, 0};
  for (Index i = 0; i < rows_; ++i) {
    for (Index j = 0; j < cols_; ++j) {
      const Index at = i * width + j;
      if (table_[at] == 0) continue;
      const double probability = cell_probability(i, j, angle);
      // An observation in an almost impossible cell means that |θ| is too large.
      if (probability < 1e-300) return {-angle, 0};
      const double score = over_cell(density_, i, j) / probability;
      derivatives.first += table_[at] * score;
      derivatives.second +=
          table_[at] * (over_cell(density_slope_, i, j) / probability - score * score);
    }
  }
  return derivatives;
}

void Polychoric::start_at_independence(const Levels& x, const Vector& x_thresholds, const Levels& y,
                                       const Vector& y_thresholds) {
  h_ = &x_thresholds, k_ = &y_thresholds, rows_ = x.size(), cols_ = y.size();
  for (Vector* corners : {&cdf_, &density_, &density_slope_})
    corners->assign((rows_ + 1) * (cols_ + 1), 0);
  double x_below = 0;
  for (Index i = 1; i <= rows_; ++i) {
    x_below += x.counts[i - 1] / x.observed;
    double y_below = 0;
    for (Index j = 1; j <= cols_; ++j)
      cdf_[i * (cols_ + 1) + j] = x_below * (y_below += y.counts[j - 1] / y.observed);
  }
}

Matrix<double> Polychoric::scores(const Levels& x, const Vector& x_thresholds, const Levels& y,
                                  const Vector& y_thresholds, double rho, double& information) {
  start_at_independence(x, x_thresholds, y, y_thresholds);
  table_.assign(cdf_.size(), 0);
  const double angle = std::asin(rho);
  integrate(0, angle);
  derivatives_at(angle);
  Matrix<double> scores(rows_, cols_);
  information = 0;
  for (Index i = 0; i < rows_; ++i) {
    for (Index j = 0; j < cols_; ++j) {
      const double probability = cell_probability(i, j, angle);
      const double slope = over_cell(density_, i, j) / std::cos(angle);
      scores(i, j) = probability > 1e-300 ? slope / probability : 0;
      information += slope * scores(i, j);
    }
  }
  return scores;
}

double Polychoric::operator()(const Levels& x, const Vector& x_thresholds, const Levels& y,
                              const Vector& y_thresholds) {
  start_at_independence(x, x_thresholds, y, y_thresholds);
  const double pearson_r = tabulate(x, y);

  // Newton's method runs within a bracket, and falls back on bisection.
  double high = std::asin(largest_latent_correlation), low = -high, angle = 0;
  double next = std::asin(std::clamp(1.1 * pearson_r, -0.9, 0.9));
  for (int step = 0; step < 100; ++step) {
    integrate(angle, next);
    angle = next;
    const Derivatives derivatives = derivatives_at(angle);
    (derivatives.first >= 0 ? low : high) = angle;
    next = angle - derivatives.first / derivatives.second;
    const bool usable = derivatives.second < 0 && next >= low && next <= high;
    if (!usable) next = (low + high) / 2;
    // The error after a Newton step is about the square of the step.
    if (std::abs(next - angle) < (usable ? 1e-6 : 1e-10)) break;
  }
  return std::sin(next);
}

}  // namespace loadstone
