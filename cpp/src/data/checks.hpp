// These functions check the caller's input, and throw InputError if it is invalid.
#pragma once

#include "loadstone/cells.hpp"
#include "loadstone/errors.hpp"

namespace loadstone {

template <class Test>
std::vector<Index> indices_where(Index count, Test test) {
  std::vector<Index> indices;
  for (Index j = 0; j < count; ++j)
    if (test(j)) indices.push_back(j);
  return indices;
}

/// Throws if any of the p columns fails, and lists those columns in the error.
void refuse_columns(Index p, const std::string& complaint, auto fails,
                    InputError::Cause cause = InputError::Cause::other) {
  if (auto columns = indices_where(p, fails); !columns.empty())
    throw InputError(complaint, std::move(columns), cause);
}

/// Requires sizes that are not negative, and a pointer that is not null unless the view is empty.
void check_shape(const Panel& view);

/// Requires a matrix that is square, not empty, finite, and symmetric to within rounding.
void check_symmetric(View<const double> matrix);

/// Requires a symmetric matrix with ones on its diagonal.
void check_correlations(View<const double> matrix);

/// A correlation needs both of its variables to vary, so this throws unless the list is empty.
void refuse_constant_columns(std::vector<Index> columns);

}  // namespace loadstone
