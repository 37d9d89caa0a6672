// Counts the factors by parallel analysis, fits and rotates them, and prints the rows' scores.
//   factor_analysis COLUMNS < rows.txt
#include <iostream>
#include <loadstone/loadstone.hpp>

#include "read_cells.hpp"

namespace ls = loadstone;

int main(int count, char** arguments) try {
  const ls::Index p = count == 2 ? std::stol(arguments[1]) : 0;
  if (p < 1) throw std::invalid_argument("usage: factor_analysis COLUMNS < rows.txt");
  const std::vector<double> cells = read_cells(std::cin);
  const ls::DenseSource data = ls::dense_source(ls::row_major(cells, std::ssize(cells) / p, p));

  const ls::Index k = ls::parallel_analysis(data, {.model = ls::RetentionModel::factors}).retained;
  const ls::Solution fit = ls::fa(data, {.extraction = {.factors = k}});

  std::cout.precision(17);
  for (ls::Index i = 0; i < data.rows(); ++i)
    for (ls::Index j = 0; j < k; ++j) std::cout << fit.scores(i, j) << (j + 1 < k ? ' ' : '\n');
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
