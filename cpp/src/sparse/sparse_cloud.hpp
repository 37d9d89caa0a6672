// The standardised data Z of a sparse matrix, which is never formed.
//
// With x_ij the stored value or zero, Z_ij = scale_i·x_ij·scale_j + base_i·base_j. A row's scale
// and base both equal its row factor. A column's scale is its multiplier, and its base is the
// standardised value of zero. A column without implicit zeros is centred as it is read instead,
// because only such a column can have a mean far larger than its standard deviation.
#pragma once

#include <functional>

#include "data/cloud.hpp"
#include "sparse/stored_lines.hpp"

namespace loadstone {

class SparseCloud {
 public:
  /// `stored` counts each column's entries. If it is empty, no column is centred as it is read.
  SparseCloud(const Compressed& matrix, const std::vector<Index>& stored, const Cloud& cloud);

  /// Whether products in float32, with the values as they are stored, would be accurate and fast.
  static bool suits_float(const Compressed& matrix, const Cloud& cloud);

  /// Whether a column with entries has so large a base that adding it would cancel their digits.
  /// The fitted data is safe from that up to millions of rows, but new rows are not. A column of
  /// scale 0 cannot give its missing values a value of their own either.
  bool needs_dense_blocks() const { return needs_dense_blocks_; }

  /// These compute Aᵀ·V, y = A·Aᵀ·x and A·Aᵀ, as their namesakes in `passes/` do.
  void project(View<const double> axes, View<double> coordinates, double* row_squares,
               int threads) const;
  void apply(View<const double> x, View<double> y, int threads) const;
  Matrix<double> gram(Index points_per_band, int threads) const;

  /// These need a cloud that suits float32, and `windows` unless its points are the matrix's lines.
  void project_in_float(View<const double> axes, View<double> coordinates, double* row_squares,
                        const Windows* windows, int threads) const;
  void apply_in_float(View<const double> x, View<double> y, const Windows* windows,
                      int threads) const;

 private:
  /// The scales and bases of the rows, or of the columns. Null stands for ones.
  struct Factors {
    Index size = 0;
    const double *scales = nullptr, *bases = nullptr;

    double scale(Index i) const { return scales ? scales[i] : 1; }
    double base(Index i) const { return bases ? bases[i] : 1; }
  };

  /// A band is some whole lines, or a window of every line. Its entries belong to `points`.
  struct Band {
    Range points;
    Lines lines;
    Index first_line, first_index;
  };

  /// A visitor takes a worker's number, its band, and the store that holds the band.
  using Visit = std::function<void(int, Band&, LineStore&)>;

  /// Visits whole lines, `step` at a time, or for 0 as many as suit the caches.
  void for_each_batch(int workers, Index step, const Visit& visit) const;

  /// Visits whole points likewise, leaving room in the caches for `width` more numbers per point.
  void for_each_band(int workers, Index step, Index width, const Visit& visit) const;

  /// Centres the columns without implicit zeros, and fills in missing values.
  void center_and_fill(Band& band, LineStore& store) const;

  /// to += Sᵀ·from, or to += S·from, where S holds the band's entries with a point in each column.
  void to_points(const Band& band, View<const double> from, View<double> to) const;
  void to_dimensions(const Band& band, View<const double> from, View<double> to) const;

  /// Returns x with its rows scaled and padded for the kernels, and the products basesᵀ·x.
  template <class T>
  std::pair<Matrix<T>, Vector> scale_input(View<const double> x) const;
  int workers_for_pass(Index width, Index parts, int threads) const;

  /// Turns the points' Sᵀ·x into their coordinates, and scales those for the product with S.
  template <class T>
  void scale_middle(Range points, const Vector& base_dot_x, View<T> y, double* base_dot_y) const;

  /// Turns the points' Sᵀ·x into their coordinates, and writes those to `out`.
  template <class T>
  void write_coordinates(Range points, View<const T> y, const Vector& base_dot_x,
                         View<double> out) const;

  /// Both return that product with S, followed by a row that holds basesᵀ·coordinates. The first
  /// takes one pass over bands of points, and the second two passes over the lines.
  Matrix<double> sums_by_bands(View<const double> x, const Vector& base_dot_x, int threads) const;
  Matrix<double> sums_by_lines(View<const double> x, const Vector& base_dot_x, int threads) const;

  /// Turns such sums into y = A·Aᵀ·x.
  void scale_output(const Matrix<double>& sums, View<double> y) const;

  /// Writes each row's sum of squares, in a pass of its own.
  void sum_row_squares(double* squares, int threads) const;

  /// Adds the change that the band's entries make to the sums of squares of their rows.
  void add_squares(const Band& band, double* sums) const;
  void finish_squares(Range rows, double* sums) const;

  const Compressed& matrix_;
  bool points_are_rows_, points_are_lines_, needs_dense_blocks_ = false;
  Matrix<double> column_factors_;
  Factors rows_, columns_, points_, dimensions_;
  double zero_row_squares_ = 0;  // the sum of squares of a standardised row of zeros
  Vector shift_, fill_;          // one per column, or empty if no value needs adjusting
};

}  // namespace loadstone
