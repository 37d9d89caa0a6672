// A row's influence on the correlations is a symmetric matrix D, with r − ρ ≈ the mean of the D's.
// Their covariance is that of the correlations, whatever the data's distribution.
//
// For Pearson's correlation of standardised values, D_jl = z_j·z_l − ρ·(z_j² + z_l²)/2. Spearman's
// takes the same of ranks, and a polyserial one differs only in the ordinal item's z and z². For
// two ordinal items D_jl depends on the row's cell of their table. Under pairwise deletion a row
// counts n/n_jl times in the pairs that it has.
#pragma once

#include <optional>

#include "correlation/levels.hpp"
#include "correlation/matrix_batch.hpp"
#include "linalg/random.hpp"
#include "loadstone/correlation.hpp"

namespace loadstone {

class RowInfluence {
 public:
  /// `rho` holds the population's correlations. Each D_jl is multiplied by scale(j, l).
  RowInfluence(const PreparedData& data, const CorrelationSettings& options, View<const double> rho,
               Matrix<double> scale);

  /// Reads these rows, and gives each a random sign. If they are all the rows, the outcome does not
  /// depend on their order, nor on the variables' order or units. A row's leverage is that in a
  /// regression on its scores, which are its values times the p × k `score_weights`.
  void load(Range rows, View<const double> score_weights, Random& random);

  /// Returns the median variable's mean of z⁴ over the rows loaded so far. An ordinal item has 0.
  double median_kurtosis() const;

  /// These are sums over the rows of a group.
  struct Tally {
    double rows = 0, signs = 0;
    double inflation = 0;  ///< of 1/(1 − leverage)²
  };

  /// Each worker sums through a reader of its own.
  class Reader {
   public:
    explicit Reader(const RowInfluence& influence) : influence_(influence) {}

    /// Sets each matrix of `sums` to Σ sign·D over its own group of `group_size` loaded rows, from
    /// row `first` on. The last groups may be short, or empty.
    std::vector<Tally> sum_groups(Index first, Index group_size, MatrixBatch& sums);

   private:
    void gather(Index first, Index count);
    void write_one_row_each(MatrixBatch& batch) const;
    void sum_by_products(Index lane, MatrixBatch& sums);

    const RowInfluence& influence_;
    // The gathered rows have 0 for a missing value. `observed_` holds the row's sign in place of 1.
    Matrix<double> z_, signed_z_, squares_, observed_, products_, square_sums_;
    Matrix<int> levels_;
    std::optional<MatrixBatch> more_;  // each further row of the groups
    Vector signs_;
  };

 private:
  /// An ordinal item's z and z² by level, followed by zeros for a missing value.
  struct LevelScores {
    Vector z, squares;
  };

  struct ColumnSums {
    Vector fourth_powers, counts;
  };

  void read_scores(Range rows, View<double> z, double* sizes, ColumnSums& sums) const;
  void code_ordinal_items(const std::vector<Levels>& levels, const CorrelationSettings& options);
  void find_leverages(View<double> scores);
  bool is_ordinal(Index j) const { return !level_scores_[j].z.empty(); }

  const PreparedData& data_;
  View<const double> rho_;
  Matrix<double> scale_;
  Matrix<double> recoded_;  // n × p standardised ranks or values, or level numbers; or empty
  std::vector<LevelScores> level_scores_;
  std::vector<Matrix<double>> tables_;  // by j + p·l for j > l, if any item is ordinal

  Cloud cloud_;
  Cloud::Reader<double> cloud_reader_;
  View<const double> loaded_;  // a row for each observation
  std::vector<Index> order_;
  Vector signs_, leverages_;
  ColumnSums sums_;
  int threads_;
};

}  // namespace loadstone
