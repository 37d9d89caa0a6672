// Fits a PCA to four points, and scores a fifth.
#include <array>
#include <iostream>
#include <loadstone/loadstone.hpp>

namespace ls = loadstone;

int main() {
  const std::array<double, 8> cells{1, 2, 2, 1, 3, 4, 4, 3};
  const ls::Pca fit = ls::pca(ls::dense_source(ls::row_major(cells, 4, 2)), {.components = 2});
  std::cout << "eigenvalues " << fit.eigenvalues[0] << ' ' << fit.eigenvalues[1] << '\n';

  const ls::Scorer scorer(fit.standardization, fit.eigenvectors.view());
  const std::array<double, 2> row{5, 5};
  std::array<double, 2> scores;
  if (!scorer.score_row(row.data(), scores.data())) return 1;
  std::cout << "first score " << scores[0] << '\n';
}
