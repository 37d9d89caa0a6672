// Builds a `Model` from a saved model's manifest.
//
// nlohmann's parser and destructor use no recursion, but its copies do. So JSON values are only
// ever referred to here, and no depth of nesting can overflow the stack.
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>

#include "archive.hpp"
#include "loadstone/model.hpp"

namespace loadstone {
namespace {

using nlohmann::json;

constexpr std::uint64_t newest_version = 3;

static_assert(std::endian::native == std::endian::little, "saved cells are read as they lie");

/// Reads an array of one or two `dimensions` as a matrix. A vector becomes one column.
Matrix<double> read_matrix(const Archive& archive, const json& reference, std::size_t dimensions) {
  const json& shape = reference.at("shape");
  const auto is_size = [](const json& size) { return size.is_number_unsigned() && size != 0; };
  if (reference.at("dtype") != "<f8" || !shape.is_array() || shape.size() != dimensions ||
      !std::all_of(shape.begin(), shape.end(), is_size))
    archive.throw_corrupted("an array has the wrong type or shape");
  const auto rows = shape[0].get<std::uint64_t>();
  const auto cols = dimensions == 2 ? shape[1].get<std::uint64_t>() : 1;
  const std::string bytes = archive.read(reference.at("member").get<std::string>());
  const std::size_t cells = bytes.size() / sizeof(double);
  if (cells / cols != rows || rows * cols * sizeof(double) != bytes.size())
    archive.throw_corrupted("an array's shape does not match its size");
  Matrix<double> matrix(rows, cols, Order::row_major);
  double* first = matrix.view().data;
  std::memcpy(first, bytes.data(), bytes.size());
  if (!std::all_of(first, first + cells, [](double x) { return std::isfinite(x); }))
    archive.throw_corrupted("an array is not finite");
  return matrix;
}

Vector read_vector(const Archive& archive, const json& reference) {
  const Matrix<double> column = read_matrix(archive, reference, 1);
  return {column.view().data, column.view().data + column.rows()};
}

Missing read_missing_rule(const Archive& archive, const json& name) {
  const std::map<std::string, Missing> rules{{"error", Missing::error},
                                             {"listwise", Missing::listwise},
                                             {"mean", Missing::mean},
                                             {"pairwise", Missing::pairwise},
                                             {"iterative", Missing::iterative}};
  const auto rule = rules.find(name.get<std::string>());
  if (rule == rules.end()) archive.throw_corrupted("its rule for missing cells is unknown");
  return rule->second;
}

/// Reads null, one code or a list. nlohmann's iterators treat these as ranges of 0, 1 or more.
MissingCodes read_missing_codes(const Archive& archive, const json& saved) {
  if (saved.is_object()) archive.throw_corrupted("its codes for missing cells are no numbers");
  MissingCodes codes;
  for (const json& code : saved)
    codes.push_back(code == "inf" ? HUGE_VAL : code == "-inf" ? -HUGE_VAL : code.get<double>());
  return codes;
}

std::vector<std::string> read_names(const Archive& archive, const json& names, Index count) {
  if (std::ssize(names) != count) archive.throw_corrupted("its names and its weights do not match");
  return names.get<std::vector<std::string>>();
}

Model read_model(const Archive& archive, const json& scoring) {
  const auto vector = [&](const char* name) { return read_vector(archive, scoring.at(name)); };
  Standardization z;
  z.center = vector("center"), z.multiplier = vector("multiplier");
  z.offset = vector("offset"), z.fill = vector("fill");
  if (*std::min_element(z.multiplier.begin(), z.multiplier.end()) < 0)
    archive.throw_corrupted("a scale is negative");
  const Matrix<double> weights = read_matrix(archive, scoring.at("weights"), 2);
  const Missing missing = read_missing_rule(archive, scoring.at("missing"));

  RowModel row_model;
  if (const json& saved = scoring.at("row_model"); !saved.is_null()) {
    row_model.loadings =
        Matrix<double>::copy_of(read_matrix(archive, saved.at("loadings"), 2).view());
    row_model.noise = read_vector(archive, saved.at("noise"));
    if (*std::min_element(row_model.noise.begin(), row_model.noise.end()) <= 0)
      archive.throw_corrupted("a variance is not positive");
    // Imputing a row takes a square matrix of this order, which must not outgrow the file.
    if (row_model.loadings.cols() > row_model.loadings.rows())
      archive.throw_corrupted("it has more components than columns");
  } else if (missing == Missing::iterative) {
    archive.throw_corrupted("it has no model to fill missing cells from");
  }

  std::vector<std::string> columns,
      scores = read_names(archive, scoring.at("scores"), weights.cols());
  if (const json& names = scoring.at("columns"); !names.is_null())
    columns = read_names(archive, names, weights.rows());
  return {Scorer(std::move(z), weights.view(), std::move(row_model)), std::move(columns),
          std::move(scores), missing, read_missing_codes(archive, scoring.at("missing_value"))};
}

void check_format(const Archive& archive, const json& manifest) {
  if (!manifest.contains("format") || manifest["format"] != "loadstone") archive.throw_foreign();
  const json& version = manifest.at("version");
  if (!version.is_number_unsigned() || version == 0) archive.throw_corrupted("it has no version");
  if (const auto number = version.get<std::uint64_t>(); number > newest_version)
    archive.refuse(ModelError::Fault::newer, "is in the newer format " + std::to_string(number) +
                                                 ", and this release of loadstone reads up to " +
                                                 std::to_string(newest_version));
}

/// A program that rewrites a member renews its CRC in the ZIP, but not in this list.
void verify_checksums(const Archive& archive, const json& manifest) {
  if (!manifest.contains("checksums") && !archive.checksums().contains(checksums_name)) return;
  const json saved = json::parse(archive.read(checksums_name));
  for (const auto& [member, checksum] : archive.checksums()) {
    if (member == checksums_name || member.ends_with('/')) continue;
    if (!saved.contains(member) || saved[member] != checksum)
      archive.throw_corrupted(member.substr(0, 200) + " was altered after it was saved");
  }
}

}  // namespace

Model load_model(const std::filesystem::path& path) {
  const Archive archive(path);
  try {
    const json manifest = json::parse(archive.read(manifest_name));
    check_format(archive, manifest);
    verify_checksums(archive, manifest);
    if (manifest.at("scoring").is_null())
      archive.refuse(ModelError::Fault::no_scoring,
                     "cannot score rows: it was fitted to a bare matrix, with covariates, or "
                     "without scores");
    return read_model(archive, manifest["scoring"]);
  } catch (const json::exception& error) {
    archive.throw_corrupted(std::string(error.what()).substr(0, 200));
  } catch (const ModelError&) {
    throw;
  } catch (const InputError& error) {  // The scorer's sizes disagree.
    archive.throw_corrupted(error.what());
  }
}

}  // namespace loadstone
