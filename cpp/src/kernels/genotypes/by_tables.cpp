// Products by look-up. A byte of four calls indexes a table of their 81 possible sums, for four
// vectors at once, so one addition does the work of sixteen multiply-adds.
//
// This file is compiled for each instruction set, under the rules that variant.cpp states.
#include "kernels/genotypes/calls.hpp"

namespace loadstone::kernels {
namespace {

constexpr int width = 4, lanes = min_of(width, max_lanes<double>);

/// A number for each of the four vectors, in one register or two.
struct Row {
  Vec<double, lanes> parts[width / lanes];

  LOADSTONE_INLINE static Row at(const void* from) {
    Row row;
    for (int i = 0; i < width / lanes; ++i)
      row.parts[i] = load<lanes>(static_cast<const double*>(from) + i * lanes);
    return row;
  }
  LOADSTONE_INLINE void store_at(double* to) const {
    for (int i = 0; i < width / lanes; ++i) store(parts[i], to + i * lanes);
  }
  LOADSTONE_INLINE Row operator+(Row other) const {
    for (int i = 0; i < width / lanes; ++i) other.parts[i] += parts[i];
    return other;
  }
};

/// The used entries of this many tables fit the L1 cache.
constexpr int tables_at_once = 8;

class SumTable {
 public:
  /// Tabulates Σ_f call_f·rows_f over the four calls of a byte.
  LOADSTONE_INLINE void fill(const double* rows) {
    Row low[9], high[9];
    sums_of_two(rows, low), sums_of_two(rows + 2 * width, high);
    LOADSTONE_UNROLL
    for (int h = 0; h < 9; ++h) {
      LOADSTONE_UNROLL
      for (int l = 0; l < 9; ++l)
        (low[l] + high[h]).store_at(sums_[l % 3 + l / 3 * 4 + h % 3 * 16 + h / 3 * 64]);
    }
  }

  /// Looks up one byte of a word. Its offset takes one shift and one mask.
  LOADSTONE_INLINE Row operator()(std::uint32_t word, int byte) const {
    const std::uint32_t offset = (byte == 0 ? word << 5 : word >> (8 * byte - 5)) & 0x1fe0;
    return Row::at(reinterpret_cast<const char*>(sums_) + offset);
  }

 private:
  LOADSTONE_INLINE static void sums_of_two(const double* rows, Row (&sums)[9]) {
    sums[0] = {};
    LOADSTONE_UNROLL
    for (int i = 1; i < 9; ++i)
      sums[i] = i < 3 ? sums[i - 1] + Row::at(rows) : sums[i - 3] + Row::at(rows + width);
  }

  alignas(cache_line_bytes) double sums_[172][width];  // The largest byte is 0b10101010, or 170.
};

void encode(const double* x, Index samples, double* encoded) {
  __builtin_memcpy(encoded, x, samples * width * sizeof(double));
}

void decode(const double* sums, Index samples, double* y) {
  for (Index i = 0; i < samples * width; ++i) y[i] += sums[i];
}

void sum_over_samples(const CallBlock& block, const double* x, double* t,
                      const std::uint8_t* ahead) {
  __builtin_memset(t, 0, block.count * width * sizeof(double));
  SumTable tables[tables_at_once];
  auto upcoming = reinterpret_cast<std::uintptr_t>(ahead);
  const Index count = block.count, stride = block.stride;
  for (Index at = 0; at < block.bytes; at += tables_at_once) {
    for (int b = 0; b < tables_at_once; ++b) tables[b].fill(x + 4 * (at + b) * width);
    const std::uint8_t* calls = block.calls + at;
    for (Index first = 0; first < count; first += cache_line_bytes / tables_at_once) {
      prefetch_line(upcoming);
      for (Index j = first; j < first + cache_line_bytes / tables_at_once; ++j, calls += stride) {
        Row sum = Row::at(t + j * width);
        LOADSTONE_UNROLL
        for (int b = 0; b < tables_at_once; b += 4) {
          std::uint32_t word;
          __builtin_memcpy(&word, calls + b, sizeof word);
          const SumTable* four = tables + b;
          sum =
              sum + ((four[0](word, 0) + four[1](word, 1)) + (four[2](word, 2) + four[3](word, 3)));
        }
        sum.store_at(t + j * width);
      }
    }
  }
}

/// Adds the terms of 32 variants, for the samples of one vector of their calls.
LOADSTONE_INLINE void add_strip(const std::uint8_t* calls, Index stride,
                                const SumTable (&tables)[tables_at_once], double* y) {
  // Byte b of bytes[f][g] has the calls of the four variants of table g, for sample 4·b + f.
  alignas(cache_line_bytes) std::uint32_t bytes[4][tables_at_once][vector_bytes / 4];
  LOADSTONE_UNROLL
  for (int g = 0; g < tables_at_once; ++g) {
    Words rows[4];
    LOADSTONE_UNROLL
    for (int r = 0; r < 4; ++r) rows[r] = load_words(calls + (4 * g + r) * stride);
    transpose_fields<2>(rows);
    LOADSTONE_UNROLL
    for (int f = 0; f < 4; ++f) store(rows[f], bytes[f][g]);
  }
  for (int word = 0; word < vector_bytes / 4; ++word)
    for (int f = 0; f < 4; ++f) {
      double* to = y + (16 * word + f) * width;
      Row sums[4];
      LOADSTONE_UNROLL
      for (int b = 0; b < 4; ++b) sums[b] = Row::at(to + 4 * b * width);
      LOADSTONE_UNROLL
      for (int g = 0; g < tables_at_once; ++g) {
        LOADSTONE_UNROLL
        for (int b = 0; b < 4; ++b) sums[b] = sums[b] + tables[g](bytes[f][g][word], b);
      }
      LOADSTONE_UNROLL
      for (int b = 0; b < 4; ++b) sums[b].store_at(to + 4 * b * width);
    }
}

void sum_over_variants(const CallBlock& block, const double* u, double* y) {
  SumTable tables[tables_at_once];
  // The sums of a band of samples stay in the L2 cache while all the variants pass.
  constexpr Index band = 2048;
  for (Index first = 0; first < block.bytes; first += band)
    for (Index j = 0; j < block.count; j += 4 * tables_at_once) {
      for (int g = 0; g < tables_at_once; ++g) tables[g].fill(u + (j + 4 * g) * width);
      for (Index at = first, end = min_of(first + band, block.bytes); at < end; at += vector_bytes)
        add_strip(block.calls + j * block.stride + at, block.stride, tables, y + 4 * at * width);
    }
}

}  // namespace

extern const GenotypeKernels LOADSTONE_VARIANT;
const GenotypeKernels LOADSTONE_VARIANT = {
    .width = width,
    .variants_per_block = max_variants_per_block,
    .cost_per_call = 1.4,
    .count = count,
    .recode = recode,
    .list_missing = list_missing,
    .encode = encode,
    .sum_over_samples = sum_over_samples,
    .sum_over_variants = sum_over_variants,
    .decode = decode,
    .gather_missing = gather_missing<width>,
    .scatter_missing = scatter_missing<width>,
};

}  // namespace loadstone::kernels
