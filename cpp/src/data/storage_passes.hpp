// The interface of storage that implements the passes itself, because cache-sized dense blocks do
// not suit it: sparse matrices, and data in large blocks on a disk or a cluster. The routes and
// solvers are the same for all. Each function stands in for that of the same name in `passes/`.
#pragma once

#include <memory>
#include <optional>

#include "data/cloud.hpp"
#include "data/column_summary.hpp"
#include "data/design_matrix.hpp"

namespace loadstone {

class StoragePasses {
 public:
  virtual ~StoragePasses() = default;

  virtual std::vector<ColumnSummary> summarize(const Vector& weights, int threads) const = 0;

  /// Returns the rows `kept`, which are ascending, as a source of the same kind.
  virtual std::unique_ptr<Source> choose_rows(const std::vector<Index>& kept) const = 0;

  /// Returns false to fall back on dense blocks.
  virtual bool project(const Cloud& cloud, View<const double> axes, View<double> coordinates,
                       double* row_squares, int threads) const = 0;

  /// Does likewise in float32 arithmetic, or returns false to leave it to `project`.
  virtual bool project_in_float(const Cloud&, View<const double> /*axes*/,
                                View<double> /*coordinates*/, double* /*row_squares*/,
                                int /*threads*/) const {
    return false;
  }

  /// y = A·Aᵀ·x. Here and below, `single` allows float32 arithmetic.
  virtual void apply(const Cloud& cloud, View<const double> x, View<double> y, bool single,
                     int threads) const = 0;

  /// These two may return nothing, to fall back on dense blocks.
  virtual std::optional<Matrix<double>> gram(const Cloud& cloud, bool single,
                                             int threads) const = 0;
  virtual std::optional<Matrix<double>> triangular_factor(const Cloud&, int /*threads*/) const {
    return {};
  }

  /// These two may return nothing, to fall back on `project`, which pays for every group.
  virtual std::optional<Matrix<double>> design_sums(const Cloud&, const DesignMatrix&,
                                                    std::span<const double> /*weights*/,
                                                    int /*threads*/) const {
    return {};
  }
  virtual std::optional<Vector> design_products(const Cloud&, const DesignMatrix&,
                                                View<const double> /*vectors*/,
                                                int /*threads*/) const {
    return {};
  }

  /// `dense` is the cost, or the error bound, for dense blocks in memory.
  virtual double apply_cost(const Cloud& cloud, Index vectors, double dense) const = 0;
  virtual double gram_cost(const Cloud& cloud, double dense) const = 0;
  virtual double gram_error_bound(const Cloud&, double dense) const { return dense; }

  /// As for `SymmetricOperator`.
  virtual Index vectors_per_product() const { return 8; }

  /// Whether fetching a few columns costs as much as a whole pass.
  virtual bool columns_are_costly() const { return false; }
};

}  // namespace loadstone
