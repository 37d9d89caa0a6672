// Loads a model that was saved from Python, and scores a row from each line of its input.
//   score_rows MODEL < rows.txt
#include <iostream>
#include <loadstone/model.hpp>
#include <sstream>

#include "read_cells.hpp"

int main(int count, char** arguments) try {
  if (count != 2) throw std::invalid_argument("usage: score_rows MODEL < rows.txt");
  const loadstone::Model model = loadstone::load_model(arguments[1]);
  for (const std::string& name : model.score_names) std::cout << name << ' ';
  std::cout.precision(17);

  std::vector<double> scores(model.score_names.size());
  for (std::string line; std::cout << '\n' && std::getline(std::cin, line);) {
    std::istringstream text(line);
    model.score_row(read_cells(text), scores);
    for (double score : scores) std::cout << score << ' ';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
