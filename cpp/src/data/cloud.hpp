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
  /// Every standardised cell is also multiplied by `factor`, and by its row's if there are any.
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
  /// The size that a pass measures its own memory against. Small data need not be frugal.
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

  /// One worker's access to A, in precision T.
  template <class T>
  class Reader {
   public:
    explicit Reader(const Cloud& cloud) : cloud_(cloud) {}

    /// A block of A, which the caller may overwrite. It lasts until the next call.
    View<T> read(Range dimensions, Range points);

    /// The same, in the given order.
    View<T> read(Range dimensions, Range points, Order order);

    /// The raw cells behind that block, where they lie if they can be.
    View<const T> read_raw(Range dimensions, Range points);

   private:
    const Cloud& cloud_;
    Matrix<T> block_, reordered_;
    Buffer scratch_;
  };

  /// The raw cells of a block, to be prefetched in the course of `madds` multiply-adds.
  kernels::Lookahead lookahead(Range dimensions, Range points, double madds) const;

 private:
  const Source& source_;
  const Standardization& standardization_;
  bool fill_missing_;
  double factor_;
  Points points_;
  std::span<const double> row_factors_;
};

/// The piece after `piece`, of the same length, within `range`. It is empty at the end.
inline Range next_piece(Range piece, Range range) {
  return {piece.end, std::min(piece.end + piece.size(), range.end)};
}

}  // namespace loadstone
