// The products with packed genotypes, against sums over their decoded values.
#include <random>

#include "data/column_summary.hpp"
#include "passes/cloud_operator.hpp"
#include "passes/projection.hpp"
#include "support.hpp"

namespace {

/// Random calls, of which the missing ones have this weight beside 1, with random bits in the
/// padding too.
std::vector<std::uint8_t> random_calls(Index samples, Index variants, double missing) {
  std::mt19937 random(1);
  std::discrete_distribution<int> code{0.2, missing, 0.3, 0.5};
  std::vector<std::uint8_t> calls((samples + 3) / 4 * variants);
  for (std::uint8_t& byte : calls)
    for (int field = 0; field < 4; ++field) byte |= code(random) << 2 * field;
  return calls;
}

Table decoded(const GenotypeView& view) {
  return table_of(std::ssize(view.samples), std::ssize(view.variants), [&](Index i, Index j) {
    if (view.variants[j] < 0) return std::nan("");
    const Index sample = view.samples[i];
    const int code =
        view.calls[view.variants[j] * ((view.n_samples + 3) / 4) + sample / 4] >> sample % 4 * 2 &
        3;
    const double count = code == 1 ? std::nan("") : (code == 0) + (code != 3);
    return std::ranges::count(view.flipped, j) ? 2 - count : count;
  });
}

Vector positive_numbers(Index count, unsigned seed) {
  const Table values = normal_table(count, 1, seed);
  Vector numbers(count);
  for (Index i = 0; i < count; ++i) numbers[i] = 0.5 + std::abs(values(i, 0));
  return numbers;
}

void check_passes(const GenotypeView& view, Index vectors) {
  const auto packed = genotype_source(view);
  const Table values = decoded(view);
  const DenseSource dense = source(values);
  const Index n = values.rows(), p = values.cols();
  const Standardization z{positive_numbers(p, 1), positive_numbers(p, 2), positive_numbers(p, 3),
                          positive_numbers(p, 4)};
  const Vector weights = positive_numbers(n, 5);
  for (Points points : {Points::rows, Points::columns}) {
    const Table x = normal_table(points == Points::rows ? p : n, vectors);
    const auto passes = [&](const Source& data) {
      const Cloud cloud(data, z, true, 0.01, points, weights);
      std::array<Table, 3> results{Table(x.rows(), vectors), Table(n, 1)};
      CloudOperator<double>(cloud, 3).apply(x.view(), results[0].view());
      results[2] = coordinates(cloud, x.view(), 3, results[1].view().data);
      return results;
    };
    const auto found = passes(*packed), expected = passes(dense);
    for (int i = 0; i < 3; ++i) {
      const double size = gap(expected[i], Table::zeros(expected[i].rows(), expected[i].cols()));
      CHECK(gap(found[i], expected[i]) <= 1e-12 * size);
    }
  }
  for (const Vector& row_weights : {Vector(), weights}) {
    const auto found = summarize_columns(*packed, 3, row_weights),
               expected = summarize_columns(dense, 3, row_weights);
    Index unequal = 0;
    for (Index j = 0; j < p; ++j) {
      unequal += found[j].observed != expected[j].observed;
      if (expected[j].observed > 0)
        unequal += !(std::abs(found[j].mean - expected[j].mean) +
                         std::abs(found[j].norm - expected[j].norm) <
                     1e-10);
    }
    CHECK(unequal == 0);
  }
}

}  // namespace

TEST_CASE("genotypes give the dense answer, for any size, selection and share of missing calls") {
  for (const auto& [samples, variants, missing, vectors] : {std::tuple{3, 2, 0.0, 1},
                                                            {256, 33, 0.01, 3},
                                                            {131, 2100, 0.005, 2},
                                                            {8501, 9, 0.9, 1},
                                                            {70, 40, 0.1, 19}}) {
    const auto calls = random_calls(samples, variants, missing);
    GenotypeView view{calls.data(), samples, variants};
    for (Index i = samples - 1; i >= 0; i -= 1 + (i % 7 == 3)) view.samples.push_back(i);
    for (Index j = 0; j < variants; ++j)
      view.variants.push_back(j % 11 == 5 ? -1 : variants - 1 - j);
    for (Index j = 1; j < variants; j += 4) view.flipped.push_back(j);
    check_passes(view, vectors);
  }
}

TEST_CASE("the integer sums of genotypes have room for the largest calls and weights") {
  constexpr Index n = 4400, p = 300;
  const std::vector<std::uint8_t> calls(n / 4 * p, 0xff);
  const auto packed = genotype_source({calls.data(), n, p});
  const Vector zeros(p), ones(p, 1.0);
  const Standardization z{zeros, ones, ones, zeros};  // Every value becomes 1.
  for (double value : {1.0, -1.0, 1e-200, 1e200}) {
    const Table x = table_of(n, 1, [&](Index, Index) { return value; });
    Table y(n, 1);
    const Cloud cloud(*packed, z, false, 1, Points::columns);
    CloudOperator<double>(cloud, 1).apply(x.view(), y.view());
    CHECK(y(n - 1, 0) / value == near(n * p, 1e-12));
  }
}

TEST_CASE("a selection that lies outside the genotypes is refused") {
  const std::vector<std::uint8_t> calls(6);
  CHECK_THROWS_AS(genotype_source({calls.data(), 5, 3, {0, 5}}), InputError);
  CHECK_THROWS_AS(genotype_source({calls.data(), 5, 3, {1, 1}}), InputError);
  CHECK_THROWS_AS(genotype_source({calls.data(), 5, 3, {}, {3}}), InputError);
  CHECK_THROWS_AS(genotype_source({calls.data(), 5, 3, {}, {}, {3}}), InputError);
}
