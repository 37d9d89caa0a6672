#include "archive.hpp"

#include <cerrno>
#include <fstream>
#include <string_view>

namespace loadstone {
namespace {

/// A saved model begins with a ZIP member's header: 30 bytes, and then the manifest's name.
bool has_model_header(const std::filesystem::path& path) {
  constexpr std::string_view signature = "PK\3\4", name = manifest_name;
  constexpr std::size_t header = 30;
  char bytes[header + name.size()];
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::filesystem::filesystem_error("cannot open", path, {errno, std::generic_category()});
  const std::string_view start(bytes, file.read(bytes, sizeof bytes).gcount());
  return signature.starts_with(start.substr(0, signature.size())) &&
         name.starts_with(start.substr(std::min(header, start.size())));
}

}  // namespace

Archive::Archive(const std::filesystem::path& path) : name_(path.string()) {
  const std::uintmax_t size = std::filesystem::file_size(path);
  const bool looks_like_model = has_model_header(path);
  int error = ZIP_ER_NOZIP;
  if (size > 0) zip_.reset(zip_open(name_.c_str(), ZIP_RDONLY, &error));
  if (!zip_ || zip_name_locate(zip_.get(), manifest_name, 0) < 0) {
    if (!looks_like_model) throw_foreign();
    if (!zip_ && error == ZIP_ER_NOZIP)
      refuse(ModelError::Fault::truncated,
             "is truncated: it ends after " + std::to_string(size) + " bytes");
    throw_corrupted("its directory is damaged");
  }
  check_members(size);
}

void Archive::check_members(std::uintmax_t bytes_left) {
  for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
    zip_stat_t member;
    if (zip_stat_index(zip_.get(), i, 0, &member) != 0) throw_corrupted(zip_strerror(zip_.get()));
    if (member.comp_method != ZIP_CM_STORE) throw_corrupted("it has compressed members");
    if (member.size != member.comp_size || member.size > bytes_left)
      throw_corrupted("its members claim bytes that it has not");
    bytes_left -= member.size;
    if (!checksums_.emplace(member.name, member.crc).second)
      throw_corrupted("two members have the same name");
  }
}

std::string Archive::read(const std::string& member) const {
  zip_stat_t entry;
  if (zip_stat(zip_.get(), member.c_str(), 0, &entry) != 0) throw_corrupted("a member is absent");
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(zip_.get(), entry.index, 0), zip_fclose);
  if (!file) throw_corrupted(zip_strerror(zip_.get()));
  std::string bytes(entry.size, '\0');
  // libzip verifies the checksum only when a read meets the member's end.
  char extra_byte;
  if (zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      zip_fread(file.get(), &extra_byte, 1) != 0)
    throw_corrupted("a member is cut short, or fails its checksum");
  return bytes;
}

void Archive::refuse(ModelError::Fault fault, const std::string& reason) const {
  throw ModelError(fault, name_ + " " + reason);
}

}  // namespace loadstone
