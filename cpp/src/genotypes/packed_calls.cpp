#include "genotypes/packed_calls.hpp"

#include <cmath>
#include <numeric>

#include "data/memory.hpp"
#include "loadstone/errors.hpp"

namespace loadstone {
namespace {

/// A `MissingCall` has this many values for its sample.
constexpr Index most_samples = Index{1} << (32 - kernels::variant_bits);

/// Fills an empty list with every position, and checks any other.
void complete(std::vector<Index>& positions, Index lowest, Index count, const char* noun) {
  if (positions.empty()) {
    require_memory(8.0 * count, "take fewer", count, " ", noun, "s");
    positions.resize(count);
    std::iota(positions.begin(), positions.end(), 0);
  }
  if (std::ranges::any_of(positions, [&](Index i) { return i < lowest || i >= count; }))
    throw InputError(message("a chosen ", noun, " is not among the ", count, " that are stored"));
}

}  // namespace

PackedCalls::PackedCalls(GenotypeView view) : view_(std::move(view)) {
  if (view_.n_samples < 1 || view_.n_variants < 1 || !view_.calls)
    throw InputError("the genotypes have no samples, or no variants");
  if (view_.n_samples > most_samples)
    throw InputError(message("genotypes can have at most ", most_samples, " samples"));
  complete(view_.samples, 0, view_.n_samples, "sample");
  complete(view_.variants, -1, view_.n_variants, "variant");
  mask_.resize((bytes_per_variant() + 63) / 64 * 64);
  for (Index sample : view_.samples) {
    const auto bits = static_cast<std::uint8_t>(3 << sample % 4 * 2);
    if (mask_[sample / 4] & bits) throw InputError("a sample is chosen twice");
    mask_[sample / 4] |= bits;
  }
  is_flipped_.resize(cols());
  for (Index col : view_.flipped) {
    if (col < 0 || col >= cols()) throw InputError("a flipped variant is not among the columns");
    is_flipped_[col] = true;
  }
  keeps_lists_ = fits_in_memory(2.0 * bytes_per_variant() * cols());
  lists_ = std::vector<KeptList>(blocks());
}

std::array<double, 4> PackedCalls::values_of(Index col) const {
  if (is_absent(col)) return {NAN, NAN, NAN, NAN};
  return is_flipped(col) ? std::array<double, 4>{0, NAN, 1, 2}
                         : std::array<double, 4>{2, NAN, 1, 0};
}

kernels::CallCounts PackedCalls::count(Index col) const {
  if (is_absent(col)) return {rows(), 0, 0};
  return kernels::genotypes().count(calls_of(col), bytes_per_variant(), mask_.data());
}

kernels::CallBlock PackedCalls::Reader::read(Index block, kernels::Plane plane) {
  const Range cols = calls_.columns_of(block);
  const Index bytes = std::ssize(calls_.mask_), count = (cols.size() + 31) / 32 * 32;
  const auto to = recoded_.aligned_matrix<std::uint8_t>(bytes, count, Order::column_major);
  for (Index j = 0; j < count; ++j) {
    if (j >= cols.size() || calls_.is_absent(cols.begin + j))
      std::fill_n(&to(0, j), bytes, 0);
    else
      kernels::genotypes().recode(calls_.calls_of(cols.begin + j), calls_.bytes_per_variant(),
                                  calls_.mask_.data(), plane, &to(0, j));
  }
  return {to.data, count, bytes, to.col_stride};
}

std::span<const kernels::MissingCall> PackedCalls::Reader::missing(Index block) {
  KeptList& kept = calls_.lists_[block];
  const auto list = [&] {
    auto* calls =
        list_.matrix<kernels::MissingCall>(1, 1, Order::column_major, kept.length + 4).data;
    if (kept.length > 0)
      kernels::genotypes().list_missing(read(block, kernels::Plane::is_missing), calls);
    return std::span<const kernels::MissingCall>(calls, kept.length);
  };
  std::call_once(kept.made, [&] {
    const Range cols = calls_.columns_of(block);
    kept.length = 0;
    for (Index j = cols.begin; j < cols.end; ++j)
      if (!calls_.is_absent(j)) kept.length += calls_.count(j).missing;
    // The kept lists take at most a quarter of the memory that the calls do.
    if (!calls_.keeps_lists_ || 16 * kept.length > cols.size() * calls_.bytes_per_variant()) return;
    const auto calls = list();
    kept.calls.assign(calls.begin(), calls.end());
  });
  return std::ssize(kept.calls) == kept.length ? kept.calls : list();
}

}  // namespace loadstone
