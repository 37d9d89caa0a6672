// The chosen samples and variants of a genotype file, read a block of variants at a time.
#pragma once

#include <array>
#include <mutex>
#include <span>

#include "kernels/genotype_kernels.hpp"
#include "loadstone/genotypes.hpp"

namespace loadstone {

/// A pass takes all the stored samples, and masks those that are no rows.
class PackedCalls {
 public:
  /// Throws InputError.
  explicit PackedCalls(GenotypeView view);

  const GenotypeView& view() const { return view_; }
  Index rows() const { return std::ssize(view_.samples); }
  Index cols() const { return std::ssize(view_.variants); }
  Index bytes_per_variant() const { return (view_.n_samples + 3) / 4; }
  /// The number of stored samples, padded to whole cache lines of calls.
  Index padded_samples() const { return 4 * std::ssize(mask_); }
  bool is_flipped(Index col) const { return is_flipped_[col]; }
  /// The samples of a variant that the file lacks are all missing, but are not listed as such.
  bool is_absent(Index col) const { return view_.variants[col] < 0; }

  /// Returns a column's bytes, which for an absent one are arbitrary.
  const std::uint8_t* calls_of(Index col) const {
    return is_absent(col) ? mask_.data() : view_.calls + view_.variants[col] * bytes_per_variant();
  }

  /// Returns the count of the allele that each of the four codes stands for in a column, or NaN.
  std::array<double, 4> values_of(Index col) const;

  kernels::CallCounts count(Index col) const;

  Index blocks() const { return (cols() - 1) / kernels::genotypes().variants_per_block + 1; }
  Range columns_of(Index block) const {
    const Index size = kernels::genotypes().variants_per_block;
    return {block * size, std::min((block + 1) * size, cols())};
  }

  /// Each worker reads blocks through a reader of its own. A result lasts until the next like it.
  class Reader {
   public:
    explicit Reader(const PackedCalls& calls) : calls_(calls) {}

    kernels::CallBlock read(Index block, kernels::Plane plane);
    /// This overwrites what `read` returned.
    std::span<const kernels::MissingCall> missing(Index block);

   private:
    const PackedCalls& calls_;
    Buffer recoded_, list_;
  };

 private:
  /// A block's list of missing calls is kept for later passes, if it is short.
  struct KeptList {
    std::once_flag made;
    Index length = 0;
    std::vector<kernels::MissingCall> calls;
  };

  GenotypeView view_;
  std::vector<std::uint8_t> mask_;
  std::vector<bool> is_flipped_;
  bool keeps_lists_;
  mutable std::vector<KeptList> lists_;
};

}  // namespace loadstone
