// Genotypes at two bits a call, as a PLINK 1 .bed file holds them.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "loadstone/source.hpp"

namespace loadstone {

/// Each variant takes ⌈n_samples/4⌉ bytes. From its lowest bits up, a byte holds four calls: 0 for
/// two copies of the first allele, 2 for one, 3 for none, and 1 for a missing call.
struct GenotypeView {
  const std::uint8_t* calls = nullptr;  ///< a .bed file from its fourth byte on
  Index n_samples = 0, n_variants = 0;
  /// The stored sample of each row, each at most once. If this is empty, all are taken.
  std::vector<Index> samples = {};
  /// The stored variant of each column, likewise. −1 gives a column of missing calls.
  std::vector<Index> variants = {};
  /// The ascending columns that count the second allele, and not the first.
  std::vector<Index> flipped = {};
};

/// Returns a source whose rows are samples, and whose values are counts of an allele. It reads the
/// calls in place, and they must outlive it. Throws InputError.
std::unique_ptr<Source> genotype_source(GenotypeView genotypes);

}  // namespace loadstone
