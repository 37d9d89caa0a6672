// The exception for input that cannot be analysed.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "loadstone/matrix.hpp"

namespace loadstone {

/// Reports bad input. The core knows columns only by number, so a caller that has labels adds them.
class InputError : public std::invalid_argument {
 public:
  /// These are the causes for which a caller can suggest a remedy in its own terms.
  enum class Cause { other, missing_cells, constant_columns, too_wide_for_pairwise };

  explicit InputError(const std::string& message, std::vector<Index> columns = {},
                      Cause cause = Cause::other)
      : std::invalid_argument(message), columns_(std::move(columns)), cause_(cause) {}

  /// Makes an error whose message is the option's name, followed by the complaint.
  static InputError about_option(const std::string& option, const std::string& complaint) {
    InputError error(option + " " + complaint);
    error.option_ = option;
    return error;
  }

  /// Returns the columns concerned, if the fault lies with some of them.
  const std::vector<Index>& columns() const { return columns_; }
  Cause cause() const { return cause_; }
  /// Returns the name of the option that the message starts with, or an empty string.
  const std::string& option() const { return option_; }

 private:
  std::vector<Index> columns_;
  Cause cause_;
  std::string option_;
};

}  // namespace loadstone
