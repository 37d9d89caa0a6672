// The examples' input: numbers between white space, with "nan" for a missing cell.
#pragma once

#include <istream>
#include <string>
#include <vector>

inline std::vector<double> read_cells(std::istream& text) {
  std::vector<double> cells;
  for (std::string word; text >> word;) cells.push_back(std::stod(word));
  return cells;
}
