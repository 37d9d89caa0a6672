// Refitting a factor model absorbs part of any small change D in the correlations. What is left is
// the change in the residuals, and half its sum of squares is the discrepancy.
//
// All matrices here are scaled by Ψ^−½ on both sides. With V an orthonormal basis of Ψ^−½·A and
// P = I − V·Vᵀ, the part that is left is E = P·(D − diag u)·P, where (P∘P)·u = diag(P·D·P) makes
// its diagonal zero. This is an orthogonal projection, and it costs p²·k.
#pragma once

#include "correlation/matrix_batch.hpp"

namespace loadstone {

class ResidualProjection {
 public:
  /// `weights` has a weight of at most 1 for each pair, or is empty.
  ResidualProjection(View<const double> loadings, const Vector& uniquenesses,
                     View<const double> weights);

  /// Each worker projects through a workspace of its own.
  class Workspace {
   public:
    explicit Workspace(const ResidualProjection& projection) : projection_(projection) {}

    /// Replaces each D by its E. With weights, E is √w∘(D − T) for the change T in the model that
    /// makes it smallest.
    void project(MatrixBatch& batch);

    /// Returns ½‖E‖² for each lane. It calls `project` only if there are weights.
    Vector discrepancies(MatrixBatch& batch);

   private:
    void find_absorbed_part(MatrixBatch& batch);
    void project_unweighted(MatrixBatch& batch);
    void multiply_by_basis(MatrixBatch& batch);

    const ResidualProjection& projection_;
    Matrix<double> dv_, vdv_, diagonal_, u_;  // D·V, VᵀDV, diag(P·D·P) and u, for every lane
  };

  /// Returns Ψ⁻¹A, up to a mixing of its columns.
  View<const double> score_weights() const { return score_weights_.view(); }
  bool is_weighted() const { return weights_.rows > 0; }

 private:
  Matrix<double> basis_;           // V
  Matrix<double> basis_products_;  // Row c + k·d holds V_c∘V_d.
  Matrix<double> inverse_;         // (P∘P)⁻¹
  Matrix<double> score_weights_;
  View<const double> weights_;
};

}  // namespace loadstone
