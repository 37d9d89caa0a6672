#include "loadstone/model.hpp"

#include <functional>

#include "loadstone/views.hpp"

namespace loadstone {

void Model::score(Panel rows, View<double> scores, int threads) const {
  scorer.score(dense_source(rows, missing_codes), missing, scores, threads);
}

void Model::score_row(std::span<const double> row, std::span<double> scores) const {
  const std::less<const double*> before;
  if (before(row.data(), scores.data() + scores.size()) &&
      before(scores.data(), row.data() + row.size()))
    throw InputError("the scores overlap the row");
  const Index p = std::ssize(row), k = std::ssize(scores);
  if (p == scorer.columns() && k == scorer.components() && !missing_codes.occur_in(row.data(), p) &&
      scorer.score_row(row.data(), scores.data()))
    return;
  // The general path applies the rule for missing values, or throws.
  score(row_major(row, 1, p), row_major(scores, 1, k), 1);
}

}  // namespace loadstone
