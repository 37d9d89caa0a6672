#include "resampling/simulated_data.hpp"

#include <cmath>
#include <limits>

#include "data/checks.hpp"
#include "loadstone/errors.hpp"

namespace loadstone {

void check_design(const Design& design, bool needs_cells) {
  const View<const double>& cells = design.cells;
  check_shape(cells);
  const bool cells_fit =
      cells.rows == design.rows && cells.cols == design.cols && cells.row_stride == 1;
  if (design.rows < 2 || design.cols < 1 || ((needs_cells || cells.rows > 0) && !cells_fit) ||
      (!design.thresholds.empty() && std::ssize(design.thresholds) != design.cols))
    throw InputError("the design's rows, columns, cells and thresholds do not agree");
  // Without this check an item could be constant in every draw, and be redrawn for ever.
  for (Index j = 0; j < std::ssize(design.thresholds); ++j) {
    const Vector& cuts = design.thresholds[j];
    Index observed = design.rows;
    for (Index i = 0; i < cells.rows && !cuts.empty(); ++i) observed -= std::isnan(cells(i, j));
    if (observed < 2 ||
        !std::all_of(cuts.begin(), cuts.end(), [](double cut) { return std::abs(cut) < 7; }))
      throw InputError("an item needs two observed cells, and thresholds within ±7", {j});
  }
  if (cells.rows >= std::numeric_limits<int>::max())
    throw InputError("resampling takes fewer than 2³¹ rows");
}

void SimulatedData::draw_signs(Random& random, const Vector& centers) {
  observed_.resize(design_.rows);
  for (Index j = 0; j < design_.cols; ++j) {
    for (Index i = 0; i < design_.rows; ++i) observed_[i] = design_.cells(i, j) - centers[j];
    flip_signs<double>(observed_, &cells_(0, j), random);
  }
}

void SimulatedData::draw_normal(Random& random) {
  const Index n = design_.rows;
  random.fill_normal(std::span(cells_.view().data, n * design_.cols));
  for (Index j = 0; j < design_.cols; ++j) {
    // An item with a rare level can come out constant. It is then drawn again.
    while (!discretize_and_mask(j)) random.fill_normal(std::span(&cells_(0, j), n));
  }
}

/// Returns whether the column still varies.
bool SimulatedData::discretize_and_mask(Index j) {
  const std::span column(&cells_(0, j), design_.rows);
  const bool ordinal = !design_.thresholds.empty() && !design_.thresholds[j].empty();
  if (ordinal) {
    observed_.assign(column.size(), 0);
    for (double threshold : design_.thresholds[j])
      for (std::size_t i = 0; i < column.size(); ++i) observed_[i] += column[i] > threshold ? 1 : 0;
    std::copy(observed_.begin(), observed_.end(), column.begin());
  }
  if (design_.cells.rows > 0) {
    const double* original = &design_.cells(0, j);
    for (std::size_t i = 0; i < column.size(); ++i) column[i] += 0 * original[i];  // 0·NaN is NaN.
  }
  if (!ordinal) return true;
  const auto first =
      std::find_if(column.begin(), column.end(), [](double x) { return !std::isnan(x); });
  return first == column.end() ||
         std::any_of(first, column.end(), [&](double x) { return x < *first || x > *first; });
}

void SimulatedData::draw_permutation(Random& random) {
  for (Index j = 0; j < design_.cols; ++j) {
    const std::span original(&design_.cells(0, j), design_.rows);
    observed_.clear();
    std::copy_if(original.begin(), original.end(), std::back_inserter(observed_),
                 [](double x) { return !std::isnan(x); });
    shuffled_.resize(observed_.size());
    random.shuffle<double>(observed_, shuffled_.data());
    for (Index i = 0, taken = 0; i < design_.rows; ++i)
      cells_(i, j) = std::isnan(original[i]) ? original[i] : shuffled_[taken++];
  }
}

}  // namespace loadstone
