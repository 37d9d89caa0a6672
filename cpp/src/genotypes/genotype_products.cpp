#include "genotypes/genotype_products.hpp"

#include <numeric>

#include "genotypes/fixed_point.hpp"
#include "parallel/parallel_for.hpp"

namespace loadstone {
namespace {

using kernels::CallBlock;
using kernels::limbs;
using kernels::Plane;
using kernels::variants_per_block;
using MissingCalls = std::span<const kernels::MissingCall>;

/// The missing calls are taken for two vectors at a time. Each column holds such a pair, row by
/// row.
class Pairs {
 public:
  Pairs(Index rows, Index vectors) : values_(Matrix<double>::zeros(2 * rows, (vectors + 1) / 2)) {}

  double* pair(Index number) { return &values_(0, number); }
  const double* pair(Index number) const { return &values_(0, number); }
  double& operator()(Index i, Index v) { return values_(2 * i + v % 2, v / 2); }
  double operator()(Index i, Index v) const { return values_(2 * i + v % 2, v / 2); }

 private:
  Matrix<double> values_;
};

/// The coefficients of a block's variants, as the header defines them.
struct Coefficients {
  Index count;
  double slope[variants_per_block], base[variants_per_block], jump[variants_per_block];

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

/// Vectors over the samples, in the forms that the kernels read. All the workers share them.
class SampleVectors {
 public:
  SampleVectors(const PackedCalls& calls, const Cloud& cloud, View<const double> x)
      : values_(calls.padded_samples(), x.cols),
        limbs_(Matrix<std::int8_t>::aligned(limbs * calls.padded_samples(), x.cols)),
        units_(x.cols),
        sums_(x.cols) {
    const Index width = kernels::genotypes().vector_bytes;
    for (Index v = 0; v < x.cols; ++v) {
      for (Index row = 0; row < x.rows; ++row)
        sums_[v] += values_(calls.view().samples[row], v) = x(row, v) * row_factor(cloud, row);
      const auto store = [width, to = &limbs_(0, v)](Index i, int l, std::int8_t byte) {
        const Index in_vector = i & (4 * width - 1);
        to[(i - in_vector + i % 4 * width) * limbs + l * width + in_vector / 4] = byte;
      };
      units_[v] = to_limbs(calls.padded_samples(), [&](Index i) { return values_(i, v); }, store);
    }
  }

  /// Writes a block's rows of Zᵀ·x. `ahead` is where the next block's calls begin.
  void multiply(const CallBlock& block, MissingCalls missing, const Coefficients& z,
                const std::uint8_t* ahead, View<double> t) const {
    const kernels::GenotypeKernels& kernel = kernels::genotypes();
    double products[variants_per_block], of_missing[2 * variants_per_block];
    for (Index v = 0; v < t.cols; ++v) {
      if (v % 2 == 0) {
        std::fill_n(of_missing, 2 * z.count, 0.0);
        kernel.gather_missing(missing.data(), std::ssize(missing), z.jump, values_.pair(v / 2),
                              of_missing);
      }
      kernel.sum_over_samples(block, &limbs_(0, v), products, v + 1 == t.cols ? ahead : nullptr);
      for (Index j = 0; j < z.count; ++j)
        t(j, v) = z.slope[j] * (units_[v] * products[j]) + z.base[j] * sums_[v] +
                  of_missing[2 * j + v % 2];
    }
  }

 private:
  Pairs values_;
  Matrix<std::int8_t> limbs_;
  Vector units_, sums_;
};

/// One worker's sums over the variants, for each sample.
class SampleSums {
 public:
  SampleSums(const PackedCalls& calls, Index vectors)
      : of_calls_(Matrix<double>::aligned(calls.padded_samples(), vectors)),
        of_missing_(calls.padded_samples(), vectors),
        of_bases_(vectors),
        limbs_(limbs * variants_per_block * vectors),
        units_(vectors) {
    set_zero(of_calls_.view());
  }

  /// Adds Σ_j block_ij·slope_j·u_j.
  void add_calls(const CallBlock& block, const double* slope, View<const double> u) {
    for (Index v = 0; v < u.cols; ++v) {
      const auto store = [to = &limbs_[v * limbs * variants_per_block]](Index j, int l,
                                                                        std::int8_t byte) {
        to[((j >> 2) * limbs + l) * 4 + (j & 3)] = byte;
      };
      double products[variants_per_block];
      for (Index j = 0; j < u.rows; ++j) products[j] = slope[j] * u(j, v);
      units_[v] = to_limbs(u.rows, [&](Index j) { return products[j]; }, store);
    }
    kernels::genotypes().sum_over_variants(block, limbs_.data(), units_.data(), of_calls_.view());
  }

  /// Adds a block's term of Z·u.
  void add(const CallBlock& block, MissingCalls missing, const Coefficients& z,
           View<const double> u) {
    add_calls(block, z.slope, u);
    double jumps[2 * variants_per_block] = {};
    for (Index v = 0; v < u.cols; ++v) {
      double bases = 0;
      for (Index j = 0; j < z.count; ++j)
        bases += z.base[j] * u(j, v), jumps[2 * j + v % 2] = z.jump[j] * u(j, v);
      of_bases_[v] += bases;
      if (v % 2 == 1 || v + 1 == u.cols)
        kernels::genotypes().scatter_missing(missing.data(), std::ssize(missing), jumps,
                                             of_missing_.pair(v / 2));
    }
  }

  void add_to(const PackedCalls& calls, const Cloud& cloud, View<double> y) const {
    const Index width = kernels::genotypes().vector_bytes;
    for (Index v = 0; v < y.cols; ++v)
      for (Index row = 0; row < y.rows; ++row) {
        const Index i = calls.view().samples[row], in_vector = i & (4 * width - 1);
        const double sum = of_calls_(i - in_vector + i % 16 * (width / 4) + in_vector / 16, v);
        y(row, v) += (sum + of_bases_[v] + of_missing_(i, v)) * row_factor(cloud, row);
      }
  }

 private:
  Matrix<double> of_calls_;
  Pairs of_missing_;
  Vector of_bases_;
  std::vector<std::int8_t> limbs_;
  Vector units_;
};

/// What a pass knows of the block in hand.
struct Block {
  Index number;
  Range cols;
  MissingCalls missing;
  CallBlock calls;
  Coefficients z;
  const std::uint8_t* ahead;
  PackedCalls::Reader& reader;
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
                  cols.end < calls.cols() ? calls.calls_of(cols.end) : nullptr,
                  reader};
      visit(block, sums[worker]);
      check_interrupt_after(cost / calls.blocks());
    }
  });
  set_zero(y);
  for (const SampleSums& part : sums) part.add_to(calls, cloud, y);
}

/// Many vectors are taken a few at a time, which bounds the memory of a pass.
constexpr Index vectors_per_pass = 16;

}  // namespace

double genotype_product_cost(const PackedCalls& calls, Index vectors) {
  const double per_call = kernels::genotypes().vector_bytes > 16 ? 1.6 : 3;
  return (per_call * calls.padded_samples() + 1000) * calls.cols() * (vectors + 0.25);
}

void multiply_over_samples(const PackedCalls& calls, const Cloud& cloud, View<const double> x,
                           View<double> t, int threads) {
  for_each_piece({0, x.cols}, vectors_per_pass, [&](Range some) {
    const SampleVectors vectors(calls, cloud, x.col_block(some));
    run_pass(calls, cloud, some.size(), {}, threads, [&](const Block& block, SampleSums&) {
      vectors.multiply(block.calls, block.missing, block.z, block.ahead, t.block(block.cols, some));
    });
  });
}

void multiply_over_variants(const PackedCalls& calls, const Cloud& cloud, View<const double> u,
                            View<double> y, int threads) {
  for_each_piece({0, u.cols}, vectors_per_pass, [&](Range some) {
    run_pass(calls, cloud, some.size(), y.col_block(some), threads,
             [&](const Block& block, SampleSums& sums) {
               sums.add(block.calls, block.missing, block.z, u.block(block.cols, some));
             });
  });
}

void multiply_both_ways(const PackedCalls& calls, const Cloud& cloud, View<const double> x,
                        View<double> y, int threads) {
  for_each_piece({0, x.cols}, vectors_per_pass, [&](Range some) {
    const SampleVectors vectors(calls, cloud, x.col_block(some));
    run_pass(calls, cloud, 2 * some.size(), y.col_block(some), threads,
             [&](const Block& block, SampleSums& sums) {
               double middle[variants_per_block * vectors_per_pass];
               const View<double> t{middle, block.cols.size(), some.size(), 1, variants_per_block};
               vectors.multiply(block.calls, block.missing, block.z, block.ahead, t);
               sums.add(block.calls, block.missing, block.z, t);
             });
  });
}

void sum_row_squares(const PackedCalls& calls, const Cloud& cloud, double* squares, int threads) {
  const Vector ones(variants_per_block, 1.0);
  const View<double> y{squares, calls.rows(), 1, 1, calls.rows()};
  run_pass(calls, cloud, 2, y, threads, [&](Block& block, SampleSums& sums) {
    // v² = v + 2·[v = 2], so (s·v + b)² = s·(s + 2b)·v + b² + 2s²·[v = 2].
    Coefficients& z = block.z;
    double if_homozygous[variants_per_block];
    for (Index j = 0; j < z.count; ++j) {
      if_homozygous[j] = 2 * z.slope[j] * z.slope[j];
      z.slope[j] = if_homozygous[j] == 0 ? 0 : z.slope[j] * (z.slope[j] + 2 * z.base[j]);
      z.jump[j] *= z.jump[j] + 2 * z.base[j];
      z.base[j] *= z.base[j];
    }
    const View<const double> u{ones.data(), z.count, 1, 1, z.count};
    sums.add(block.calls, block.missing, z, u);
    sums.add_calls(block.reader.read(block.number, Plane::is_homozygous_second), if_homozygous, u);
  });
  for (Index row = 0; row < y.rows; ++row)
    squares[row] = std::max(squares[row] * row_factor(cloud, row), 0.0);
}

}  // namespace loadstone
