// A small saved model, written here from docs/file-format.md, for tests to damage.
#pragma once

#include <unistd.h>
#include <zip.h>

#include <fstream>
#include <map>

#include "support.hpp"

inline std::string bytes_of(const Vector& cells) {
  return {reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(double)};
}

/// z = (x − (1, 2, 3))·2, and the scores are z₁ + z₂ and z₂ − z₃. A missing z is 0.5.
struct SavedModel {
  std::string manifest = R"({"format": "loadstone", "version": 1, "kind": "pca", "writer": "0.1.0",
    "scoring": {"columns": ["a", "b", "\u00e7"], "scores": ["PC1", "PC2"],
      "missing": "mean", "missing_value": -999,
      "center": {"member": "arrays/0", "dtype": "<f8", "shape": [3]},
      "multiplier": {"member": "arrays/1", "dtype": "<f8", "shape": [3]},
      "offset": {"member": "arrays/2", "dtype": "<f8", "shape": [3]},
      "fill": {"member": "arrays/3", "dtype": "<f8", "shape": [3]},
      "weights": {"member": "arrays/4", "dtype": "<f8", "shape": [3, 2]},
      "row_model": {"loadings": {"member": "arrays/1", "dtype": "<f8", "shape": [3, 1]},
                    "noise": {"member": "arrays/3", "dtype": "<f8", "shape": [3]}}}})";
  std::map<std::string, std::string> arrays{{"arrays/0", bytes_of({1, 2, 3})},
                                            {"arrays/1", bytes_of({2, 2, 2})},
                                            {"arrays/2", bytes_of({0, 0, 0})},
                                            {"arrays/3", bytes_of({0.5, 0.5, 0.5})},
                                            {"arrays/4", bytes_of({1, 0, 1, 1, 0, -1})}};
  std::string manifest_name = "manifest.json";
  int compression = ZIP_CM_STORE;

  SavedModel with(const std::string& old, const std::string& instead) const {
    SavedModel changed = *this;
    changed.manifest.replace(manifest.find(old), old.size(), instead);
    return changed;
  }

  /// The ZIP file, with valid checksums.
  std::string bytes() const {
    zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
    zip_source_keep(memory);
    zip_t* zip = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
    const auto add = [&](const std::string& name, const std::string& content) {
      zip_source_t* member = zip_source_buffer(zip, content.data(), content.size(), 0);
      zip_set_file_compression(zip, zip_file_add(zip, name.c_str(), member, 0), compression, 0);
    };
    add(manifest_name, manifest);
    for (const auto& [name, content] : arrays) add(name, content);
    zip_close(zip);
    zip_stat_t written;
    zip_source_stat(memory, &written);
    std::string file(written.size, '\0');
    zip_source_open(memory);
    zip_source_read(memory, file.data(), file.size());
    zip_source_close(memory);
    zip_source_free(memory);
    return file;
  }
};

inline Model load_bytes(const std::string& bytes) {
  struct Scratch {
    std::string path = std::filesystem::temp_directory_path() / "loadstone-XXXXXX";
    Scratch() { close(mkstemp(path.data())); }
    ~Scratch() { std::filesystem::remove(path); }
  } file;
  std::ofstream(file.path, std::ios::binary | std::ios::app) << bytes;
  return load_model(file.path);
}

/// None for a file that loads.
inline std::optional<ModelError::Fault> fault_of(const std::string& bytes) {
  try {
    load_bytes(bytes);
    return {};
  } catch (const ModelError& error) {
    return error.fault();
  }
}
