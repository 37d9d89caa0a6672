// The influence of several rows on one Pearson correlation. correlation/influence.hpp explains it.
#pragma once

#include "kernels/kernels.hpp"

namespace loadstone::kernels {
namespace {

void pearson_influence(const VariableRows& a, const VariableRows& b, double half_rho, double scale,
                       Index rows, double* __restrict lower, double* __restrict upper) {
  for (Index i = 0; i < rows; ++i) {
    const double squares = a.squares[i] * b.observed[i] + b.squares[i] * a.observed[i];
    lower[i] = upper[i] = scale * (a.z[i] * b.z[i] - half_rho * squares);
  }
}

}  // namespace
}  // namespace loadstone::kernels
