// The exception for input that cannot be analysed.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Bad input. The core knows columns by number only, so a caller that has labels adds them.
class InputError : public std::invalid_argument {
 public:
  enum class Cause { other, missing_cells };

  explicit InputError(const std::string& message, std::vector<Index> columns = {},
                      Cause cause = Cause::other)
      : std::invalid_argument(message), columns_(std::move(columns)), cause_(cause) {}

  /// The columns concerned, if the fault lies with some of them.
  const std::vector<Index>& columns() const { return columns_; }
  Cause cause() const { return cause_; }

 private:
  std::vector<Index> columns_;
  Cause cause_;
};

}  // namespace loadstone
