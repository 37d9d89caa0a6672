// The operator x ↦ A·Aᵀ·x of a cloud. Both products use a block while it is in cache, in one pass.
#pragma once

#include <vector>

#include "data/cloud.hpp"
#include "linalg/operator.hpp"
#include "passes/deferred_standardization.hpp"

namespace loadstone {

/// Multiplies in precision T, and sums in double.
template <class T>
class CloudOperator final : public SymmetricOperator {
 public:
  CloudOperator(const Cloud& cloud, int threads)
      : cloud_(cloud), threads_(threads), deferred_(DeferredStandardization::of<T>(cloud)) {}

  Index size() const override { return cloud_.dimension(); }
  double cost(Index vectors) const override;
  Index vectors_per_product() const override;
  void apply(View<const double> x, View<double> y) override;

 private:
  /// A worker's buffers, which last from one product to the next.
  struct Worker {
    Cloud::Reader<T> reader;
    Matrix<T> coordinates, reordered, partial_sum;
    Matrix<double> total;
    Vector b_dot_y;
  };

  void apply_to_points(Range points, Worker& worker) const;

  const Cloud& cloud_;
  int threads_;
  std::optional<DeferredStandardization> deferred_;
  Matrix<T> x_;
  Vector a_dot_x_;
  std::vector<Worker> workers_;
};

}  // namespace loadstone
