// The ZIP file of a saved model. docs/file-format.md is the specification.
#pragma once

#include <zip.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "loadstone/model.hpp"

namespace loadstone {

inline constexpr char manifest_name[] = "manifest.json", checksums_name[] = "checksums.json";

/// Every call throws ModelError if the file is not a valid model.
class Archive {
 public:
  /// Checks that the members are stored uncompressed, have different names, and together fit in the
  /// file.
  explicit Archive(const std::filesystem::path& path);

  /// Returns a member's bytes, after verifying their checksum.
  std::string read(const std::string& member) const;

  /// The CRC that the ZIP's directory has for each member, by name.
  const std::map<std::string, std::uint32_t>& checksums() const { return checksums_; }

  [[noreturn]] void refuse(ModelError::Fault fault, const std::string& reason) const;
  [[noreturn]] void throw_corrupted(const std::string& reason) const {
    refuse(ModelError::Fault::corrupted, "is corrupted: " + reason);
  }
  [[noreturn]] void throw_foreign() const {
    refuse(ModelError::Fault::foreign, "is not a loadstone model");
  }

 private:
  void check_members(std::uintmax_t file_size);

  std::string name_;
  std::map<std::string, std::uint32_t> checksums_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
};

}  // namespace loadstone
