// Joins the parts of an error's message.
#pragma once

#include <string>

#include "loadstone/errors.hpp"

namespace loadstone {

inline std::string as_text(std::string text) { return text; }

/// Writes a count with commas, as in "1,000,000".
inline std::string as_text(Index count) {
  std::string digits = std::to_string(count);
  for (Index at = std::ssize(digits) - 3; at > (count < 0); at -= 3) digits.insert(at, 1, ',');
  return digits;
}

std::string message(const auto&... parts) { return (as_text(parts) + ...); }

}  // namespace loadstone
