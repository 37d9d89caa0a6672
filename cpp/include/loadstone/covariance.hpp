// The covariance matrix of rows of data.
#pragma once

#include "loadstone/matrix.hpp"
#include "loadstone/source.hpp"
#include "loadstone/standardization.hpp"

namespace loadstone {

struct Covariance {
  Matrix<double> matrix;
  Vector means;
  Vector mean_remainders;  ///< the exact means minus `means`
  Index rows_used = 0;
};

/// Computes the covariance matrix of the columns, with the divisor n − ddof. Throws InputError.
Covariance covariance(const Source& data, double ddof = 1, Missing missing = Missing::error,
                      int threads = 0);

}  // namespace loadstone
