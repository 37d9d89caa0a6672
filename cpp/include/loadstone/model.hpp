// Models that were saved from Python, to score rows with.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loadstone/errors.hpp"
#include "loadstone/scorer.hpp"

namespace loadstone {

/// Reports a file that holds no model that can score rows.
class ModelError : public InputError {
 public:
  enum class Fault {
    truncated,   ///< it begins as a saved model, and stops short
    corrupted,   ///< a checksum fails, or its parts disagree
    foreign,     ///< it is not a saved model
    newer,       ///< a later release wrote it, in a later format
    no_scoring,  ///< it is valid, but was fitted to a bare matrix or without scores
  };

  ModelError(Fault fault, const std::string& message) : InputError(message), fault_(fault) {}

  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

/// A model scores rows as Python's `transform` does. Threads may share one.
struct Model {
  Scorer scorer;                          ///< unaware of `missing` and `missing_codes`
  std::vector<std::string> column_names;  ///< in a row's order; empty if the fit had none
  std::vector<std::string> score_names;
  Missing missing = Missing::error;
  MissingCodes missing_codes;  ///< the values that count as missing, in addition to NaN

  /// Writes n × k scores, under the fit's rule for missing values. Throws InputError for a wrong
  /// shape, an infinity, or a missing value under `Missing::error`.
  void score(Panel rows, View<double> scores, int threads = 0) const;

  /// Does the same for one row, which the scores must not overlap. A row with no missing value
  /// allocates nothing and takes no lock.
  void score_row(std::span<const double> row, std::span<double> scores) const;
};

/// Reads what `save` wrote of a PCA or a Solution. Throws ModelError, or
/// std::filesystem::filesystem_error if the file cannot be read.
Model load_model(const std::filesystem::path& path);

}  // namespace loadstone
