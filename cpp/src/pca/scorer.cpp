#include "loadstone/scorer.hpp"

#include <cmath>
#include <string>

#include "data/column_summary.hpp"
#include "loadstone/errors.hpp"
#include "parallel/blas_threads.hpp"
#include "passes/group_sums.hpp"
#include "passes/projection.hpp"

namespace loadstone {

Scorer::Scorer(Standardization standardization, View<const double> weights)
    : standardization_(std::move(standardization)), components_(weights.cols) {
  const Standardization& z = standardization_;
  for (const Vector* values : {&z.center, &z.multiplier, &z.offset, &z.fill})
    if (std::ssize(*values) != weights.rows || weights.rows == 0 || weights.cols == 0)
      throw InputError("the standardisation and the weights do not match");
  weights_ = arranged_axes<double>(weights, true);
}

void Scorer::require_width(const Source& data) const {
  if (data.cols() != weights_.rows())
    throw InputError("the model was fitted to " + std::to_string(weights_.rows()) +
                     " columns, and the new data has " + std::to_string(data.cols()));
}

Matrix<double> Scorer::group_sums(const Source& data, Missing missing,
                                  std::span<const Index> groups, std::span<const double> weights,
                                  Index count, int threads) const {
  require_width(data);
  if (std::ssize(groups) != data.rows() || groups.size() != weights.size() || count < 1 ||
      std::any_of(groups.begin(), groups.end(), [&](Index g) { return g < 0 || g >= count; }))
    throw InputError("each row needs a group and a weight");
  const Cloud cloud(data, standardization_, missing == Missing::mean, 1, Points::rows);
  return loadstone::group_sums(cloud, groups, weights, count, threads);
}

void Scorer::score(const Source& data, Missing missing, View<double> scores, int threads,
                   double* squared_distances) const {
  require_width(data);
  if (data.rows() == 0) return;
  if (scores.rows != data.rows() || scores.cols != components_)
    throw InputError("the scores need a row for each row of data and a column for each component");

  const SerialBlas serial;
  const Cloud cloud(data, standardization_, missing == Missing::mean, 1, Points::rows);
  project(cloud, weights_.view(), scores, squared_distances, threads);

  // A missing or infinite cell spoils every score of its row, so the first column finds them all.
  bool spoiled = false;
  for (Index i = 0; i < scores.rows; ++i) spoiled |= !std::isfinite(scores(i, 0));
  if (spoiled) refuse_bad_cells(summarize_columns(data, threads), data.rows(), missing);
}

}  // namespace loadstone
