#include "genotypes/genotype_products.hpp"

#include <cmath>
#include <numeric>

#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

using kernels::CallBlock;
using kernels::max_variants_per_block;
using kernels::Plane;

/// Holds a block's numbers for one set of vectors.
using PerVariant = std::array<double, max_variants_per_block * kernels::max_genotype_width>;

/// Calls visit(number, vectors) for each set of as many vectors as the kernels take at a time.
template <class Visit>
void for_each_set(Index vectors, Visit visit) {
  const Index width = kernels::genotypes().width;
  for_each_piece({0, vectors}, width, [&](Range set) { visit(set.begin / width, set); });
}

/// Returns zeros for every stored sample, with a column for each set of vectors.
Matrix<double> per_sample(const PackedCalls& calls, Index vectors) {
  const Index width = kernels::genotypes().width;
  auto zeros =
      Matrix<double>::aligned(width * calls.padded_samples(), (vectors + width - 1) / width);
  set_zero(zeros.view());
  return zeros;
}

/// The coefficients of a block's variants, as the header defines them.
struct Coefficients {
  Index count;
  double slope[max_variants_per_block], base[max_variants_per_block], jump[max_variants_per_block];

  Coefficients(const PackedCalls& calls, const Cloud& cloud, Range cols) : count(cols.size()) {
    const Standardization& z = cloud.standardization();
    const double factor = cloud.factor();
    for (Index j = 0, col = cols.begin; j < count; ++j, ++col) {
      const double fill = cloud.fills_missing() ? z.fill[col] * factor : NAN;
      const double at_zero = calls.is_flipped(col) ? 0 : 2, multiplier = z.multiplier[col];
      slope[j] = (1 - at_zero) * multiplier * factor;
      base[j] = ((at_zero - z.center[col]) * multiplier + z.offset[col]) * factor;
      jump[j] = fill - base[j];
      if (calls.is_absent(col)) slope[j] = 0, base[j] = fill;
    }
  }
};

double row_factor(const Cloud& cloud, Index row) {
  return cloud.row_factors().empty() ? 1 : cloud.row_factors()[row];
}

/// What a pass knows of the block in hand.
struct Block {
  Index number;
  Range cols;
  std::span<const kernels::MissingCall> missing;
  CallBlock calls;
  Coefficients z;
  const std::uint8_t* ahead;  ///< the calls of the next block
  PackedCalls::Reader& reader;
};

/// Vectors over the samples, in the forms that the kernels read. All the workers share them.
class SampleVectors {
 public:
  SampleVectors(const PackedCalls& calls, const Cloud& cloud, View<const double> x)
      : values_(per_sample(calls, x.cols)), encoded_(per_sample(calls, x.cols)), sums_(x.cols) {
    const kernels::GenotypeKernels& kernel = kernels::genotypes();
    for_each_set(x.cols, [&](Index number, Range set) {
      for (Index v = set.begin; v < set.end; ++v)
        for (Index row = 0; row < x.rows; ++row) {
          const Index at = calls.view().samples[row] * kernel.width + v - set.begin;
          sums_[v] += values_(at, number) = x(row, v) * row_factor(cloud, row);
        }
      kernel.encode(&values_(0, number), calls.padded_samples(), &encoded_(0, number));
    });
  }

  /// Writes a block's rows of Zᵀ·x.
  void multiply(const Block& block, View<double> t) const {
    const kernels::GenotypeKernels& kernel = kernels::genotypes();
    const Coefficients& z = block.z;
    alignas(cache_line_bytes) PerVariant of_calls, of_missing;
    for_each_set(t.cols, [&](Index number, Range set) {
      std::fill_n(of_missing.begin(), kernel.width * z.count, 0.0);
      kernel.gather_missing(block.missing.data(), std::ssize(block.missing), &values_(0, number),
                            of_missing.data());
      kernel.sum_over_samples(block.calls, &encoded_(0, number), of_calls.data(), block.ahead);
      for (Index v = set.begin; v < set.end; ++v)
        for (Index j = 0, at = v - set.begin; j < z.count; ++j, at += kernel.width) {
          // The jump is NaN where missing calls are not filled in, and a variant may have none.
          const double of_jumps = of_missing[at] == 0 ? 0 : z.jump[j] * of_missing[at];
          t(j, v) = z.slope[j] * of_calls[at] + z.base[j] * sums_[v] + of_jumps;
        }
    });
  }

 private:
  Matrix<double> values_, encoded_;
  Vector sums_;
};

/// One worker's sums over the variants, for each sample.
class SampleSums {
 public:
  SampleSums(const PackedCalls& calls, Index vectors)
      : of_calls_(per_sample(calls, vectors)),
        of_missing_(per_sample(calls, vectors)),
        of_bases_(vectors) {}

  /// Adds Σ_j call_ij·slope_j·u_j.
  void add_calls(const CallBlock& calls, const double* slope, View<const double> u) {
    for_each_set(u.cols, [&](Index number, Range set) {
      const double* weights = scaled(u.col_block(set), slope, calls.count);
      kernels::genotypes().sum_over_variants(calls, weights, &of_calls_(0, number));
    });
  }

  /// Adds a block's term of Z·u, for a column-major u.
  void add(const Block& block, View<const double> u) {
    add_calls(block.calls, block.z.slope, u);
    for_each_set(u.cols, [&](Index number, Range set) {
      const double* jumps = scaled(u.col_block(set), block.z.jump, u.rows);
      kernels::genotypes().scatter_missing(block.missing.data(), std::ssize(block.missing), jumps,
                                           &of_missing_(0, number));
    });
    for (Index v = 0; v < u.cols; ++v)
      of_bases_[v] += std::transform_reduce(block.z.base, block.z.base + u.rows, &u(0, v), 0.0);
  }

  /// Adds the sums to y. This can be done only once.
  void add_to(const PackedCalls& calls, const Cloud& cloud, View<double> y) {
    const kernels::GenotypeKernels& kernel = kernels::genotypes();
    for_each_set(y.cols, [&](Index number, Range set) {
      double* totals = &of_missing_(0, number);
      kernel.decode(&of_calls_(0, number), calls.padded_samples(), totals);
      for (Index v = set.begin; v < set.end; ++v)
        for (Index row = 0; row < y.rows; ++row) {
          const double total = totals[calls.view().samples[row] * kernel.width + v - set.begin];
          y(row, v) += (total + of_bases_[v]) * row_factor(cloud, row);
        }
    });
  }

 private:
  /// Returns factors_j·u_j for the kernels, with zeros to fill their width and this many rows.
  const double* scaled(View<const double> u, const double* factors, Index rows) {
    const Index width = kernels::genotypes().width;
    double* values = scaled_.matrix<double>(rows, width, Order::row_major, width).data;
    std::fill_n(values, rows * width, 0.0);
    for (Index v = 0; v < u.cols; ++v)
      for (Index j = 0; j < u.rows; ++j) values[j * width + v] = factors[j] * u(j, v);
    return values;
  }

  Matrix<double> of_calls_, of_missing_;
  Vector of_bases_;
  Buffer scaled_;
};

/// Calls visit(block, sums) for each block, and writes the total of the workers' sums to y.
template <class Visit>
void run_pass(const PackedCalls& calls, const Cloud& cloud, Index vectors, View<double> y,
              int threads, Visit visit) {
  const double cost = genotype_product_cost(calls, vectors);
  const int workers = workers_for(cost, calls.blocks(), threads);
  std::vector<SampleSums> sums;
  for (int worker = 0; worker < workers; ++worker) sums.emplace_back(calls, y.cols);
  parallel_for(workers, [&](int worker) {
    PackedCalls::Reader reader(calls);
    const Range blocks = share(calls.blocks(), worker, workers);
    for (Index number = blocks.begin; number < blocks.end; ++number) {
      const Range cols = calls.columns_of(number);
      Block block{number,
                  cols,
                  reader.missing(number),
                  reader.read(number, Plane::second_alleles),
                  {calls, cloud, cols},
                  calls.calls_of(cols.end % calls.cols()),
                  reader};
      visit(block, sums[worker]);
      check_interrupt_after(cost / calls.blocks());
    }
  });
  set_zero(y);
  for (SampleSums& part : sums) part.add_to(calls, cloud, y);
}

/// Many vectors are taken a few at a time, which bounds the memory of a pass.
constexpr Index vectors_per_pass = 16;

}  // namespace

double genotype_product_cost(const PackedCalls& calls, Index vectors) {
  const kernels::GenotypeKernels& kernel = kernels::genotypes();
  const Index padded = (vectors + kernel.width - 1) / kernel.width * kernel.width;
  return (kernel.cost_per_call * calls.padded_samples() + 500) * calls.cols() * padded;
}

void multiply_over_samples(const PackedCalls& calls, const Cloud& cloud, View<const double> x,
                           View<double> t, int threads) {
  for_each_piece({0, x.cols}, vectors_per_pass, [&](Range some) {
    const SampleVectors vectors(calls, cloud, x.col_block(some));
    run_pass(calls, cloud, some.size(), {}, threads, [&](const Block& block, SampleSums&) {
      vectors.multiply(block, t.block(block.cols, some));
    });
  });
}

void multiply_over_variants(const PackedCalls& calls, const Cloud& cloud, View<const double> u,
                            View<double> y, int threads) {
  for_each_piece({0, u.cols}, vectors_per_pass, [&](Range some) {
    run_pass(calls, cloud, some.size(), y.col_block(some), threads,
             [&](const Block& block, SampleSums& sums) {
               sums.add(block, Matrix<double>::copy_of(u.block(block.cols, some)).view());
             });
  });
}

void multiply_both_ways(const PackedCalls& calls, const Cloud& cloud, View<const double> x,
                        View<double> y, int threads) {
  for_each_piece({0, x.cols}, vectors_per_pass, [&](Range some) {
    const SampleVectors vectors(calls, cloud, x.col_block(some));
    run_pass(calls, cloud, 2 * some.size(), y.col_block(some), threads,
             [&](const Block& block, SampleSums& sums) {
               Matrix<double> t(block.cols.size(), some.size());
               vectors.multiply(block, t.view());
               sums.add(block, t.view());
             });
  });
}

void sum_row_squares(const PackedCalls& calls, const Cloud& cloud, double* squares, int threads) {
  const Vector ones(max_variants_per_block, 1.0);
  const View<double> y{squares, calls.rows(), 1, 1, calls.rows()};
  run_pass(calls, cloud, 2, y, threads, [&](Block& block, SampleSums& sums) {
    // v² = v + 2·[v = 2], so (s·v + b)² = s·(s + 2b)·v + b² + 2s²·[v = 2].
    Coefficients& z = block.z;
    double if_homozygous[max_variants_per_block];
    for (Index j = 0; j < z.count; ++j) {
      if_homozygous[j] = 2 * z.slope[j] * z.slope[j];
      z.slope[j] = if_homozygous[j] == 0 ? 0 : z.slope[j] * (z.slope[j] + 2 * z.base[j]);
      z.jump[j] *= z.jump[j] + 2 * z.base[j];
      z.base[j] *= z.base[j];
    }
    const View<const double> u{ones.data(), z.count, 1, 1, z.count};
    sums.add(block, u);
    sums.add_calls(block.reader.read(block.number, Plane::is_homozygous_second), if_homozygous, u);
  });
  for (Index row = 0; row < y.rows; ++row)
    squares[row] = std::max(squares[row] * row_factor(cloud, row), 0.0);
}

}  // namespace loadstone
