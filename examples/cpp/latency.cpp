// Times the scoring of one row. Each time includes a reading of the clock.
//   latency MODEL
#include <algorithm>
#include <chrono>
#include <iostream>
#include <loadstone/model.hpp>
#include <random>

int main(int count, char** arguments) try {
  if (count != 2) throw std::invalid_argument("usage: latency MODEL");
  const loadstone::Model model = loadstone::load_model(arguments[1]);
  const std::size_t p = model.scorer.columns(), k = model.scorer.components(), rows = 256;
  std::vector<double> cells(rows * p), scores(k), times(200'000);
  std::mt19937 random(0);
  std::normal_distribution<double> normal;
  for (double& cell : cells) cell = normal(random);

  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto start = std::chrono::steady_clock::now();
    model.score_row({&cells[i % rows * p], p}, scores);
    times[i] =
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  std::cout << "p = " << p << ", k = " << k << ": median " << times[times.size() / 2]
            << " ns, 99th percentile " << times[times.size() * 99 / 100] << " ns\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
