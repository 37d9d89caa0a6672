// The standardised data Z, seen as a cloud of points and read in blocks.
//
// The cloud of rows has n points in p dimensions, and the cloud of columns has p points in n. Both
// have the same nonzero eigenvalues, so each algorithm is written once, for a matrix A with one
// point per column, and serves tall data (A = Zᵀ) and wide data (A = Z) alike.
#pragma once

#include <span>

#include "kernels/kernels.hpp"
#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

enum class Points { rows, columns };

class Cloud {
 public:
  /// Every standardised value is also multiplied by `factor`, and by its row's factor if given.
  Cloud(const Source& source, const Standardization& standardization, bool fill_missing,
        double factor, Points points, std::span<const double> row_factors = {})
      : source_(source),
        standardization_(standardization),
        fill_missing_(fill_missing),
        factor_(factor),
        points_(points),
        row_factors_(row_factors) {}

  Points points() const { return points_; }
  Index dimension() const { return points_ == Points::rows ? source_.cols() : source_.rows(); }
  Index count() const { return points_ == Points::rows ? source_.rows() : source_.cols(); }
  double cells() const { return static_cast<double>(dimension()) * count(); }
  /// A pass keeps its workspace small beside this size. Up to 200 MB, the dense size is allowed.
  double bytes() const {
    return std::max(source_.bytes(), std::min(cells() * (source_.single_precision() ? 4 : 8), 2e8));
  }
  const Source& source() const { return source_; }

  /// Whether a point's coordinates lie side by side, so that blocks of A are column-major.
  bool points_are_contiguous() const {
    return (points_ == Points::rows) == (source_.order() == Order::row_major);
  }

  const Standardization& standardization() const { return standardization_; }
  double factor() const { return factor_; }
  std::span<const double> row_factors() const { return row_factors_; }
  bool fills_missing() const { return fill_missing_; }

  /// Each worker reads A through a reader of its own, in precision T.
  template <class T>
  class Reader {
   public:
    explicit Reader(const Cloud& cloud) : cloud_(cloud) {}

    /// Returns a block of A, which the caller may overwrite. It is valid until the next call.
    View<T> read(Range dimensions, Range points);

    /// Returns that block in the given storage order.
    View<T> read(Range dimensions, Range points, Order order);

    /// Returns that block's unstandardised values, without a copy if possible.
    View<const T> read_raw(Range dimensions, Range points);

   private:
    const Cloud& cloud_;
    Matrix<T> block_, reordered_;
    Buffer scratch_;
  };

  /// Plans to prefetch a block's raw values in the course of `madds` multiply-adds.
  kernels::Lookahead lookahead(Range dimensions, Range points, double madds) const;

 private:
  const Source& source_;
  const Standardization& standardization_;
  bool fill_missing_;
  double factor_;
  Points points_;
  std::span<const double> row_factors_;
};

/// Returns the next range of the same length as `piece`, cut off at the end of `range`.
inline Range next_piece(Range piece, Range range) {
  return {piece.end, std::min(piece.end + piece.size(), range.end)};
}

}  // namespace loadstone
