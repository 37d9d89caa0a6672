// The reader of saved models, on sound files, bad ones and seeded mutations.
#include "saved_model.hpp"

namespace {

using Fault = ModelError::Fault;

Vector scores_of(const Model& model, const Vector& row) {
  Vector scores(model.scorer.components());
  model.score_row(row, scores);
  return scores;
}

/// Changes, removes or repeats a few bytes. New ones come from `alphabet`.
std::string mutated(std::string text, std::mt19937& random, std::string_view alphabet) {
  for (int edits = 1 + random() % 2; edits > 0; --edits) {
    const std::size_t at = random() % text.size(), length = 1 + random() % 8;
    const char other = alphabet[random() % alphabet.size()];
    switch (random() % 6) {
      case 0:
        text.erase(at, length);
        break;
      case 1:
        text.insert(at, text.substr(at, length));
        break;
      case 2:
        text.replace(at, length, length, other);
        break;
      default:
        text[at] = other;
    }
  }
  return text;
}

}  // namespace

TEST_CASE("a saved model scores rows under its own rule") {
  const Model model = load_bytes(SavedModel().bytes());
  CHECK(model.column_names == std::vector<std::string>{"a", "b", "ç"});
  CHECK(model.score_names == std::vector<std::string>{"PC1", "PC2"});
  CHECK(scores_of(model, {2, 4, 8}) == Vector{6, -6});
  CHECK(scores_of(model, {2, -999, 8}) == Vector{2.5, -9.5});
  CHECK(scores_of(model, {2, NAN, 8}) == Vector{2.5, -9.5});
  const auto under = [](const std::string& rule) {
    return load_bytes(SavedModel().with("mean", rule).bytes());
  };
  CHECK(std::isnan(scores_of(under("listwise"), {2, -999, 8})[1]));
  CHECK_THROWS_AS(scores_of(under("error"), {2, -999, 8}), InputError);
  // The one component is expected to be 2·(2 + 10)/(0.5 + 8), and the missing z twice that.
  CHECK(scores_of(under("iterative"), {2, -999, 8})[0] == near(2 + 48 / 8.5));
  CHECK(scores_of(load_bytes(SavedModel().with("-999", "\"-inf\"").bytes()), {2, -HUGE_VAL, 8}) ==
        Vector{2.5, -9.5});
  const Model several = load_bytes(SavedModel().with("-999", "[9, -999]").bytes());
  for (const double code : {9, -999}) CHECK(scores_of(several, {2, code, 8}) == Vector{2.5, -9.5});

  const std::vector<std::int16_t> rows{2, 4, 8, 2, -999, 8};
  Vector scores(4);
  model.score(row_major(rows, 2, 3), row_major(scores, 2, 2));
  CHECK(scores == Vector{6, -6, 2.5, -9.5});
}

TEST_CASE("a saved model refuses bad rows") {
  const Model model = load_bytes(SavedModel().bytes());
  for (const Vector& bad : {Vector{}, Vector{1, 2}, Vector{1, 2, 3, 4}, Vector{1, 2, HUGE_VAL}})
    CHECK_THROWS_AS(scores_of(model, bad), InputError);
  Vector row{1, 2, 3}, too_few(1);
  CHECK_THROWS_AS(model.score_row(row, too_few), InputError);
  CHECK_THROWS_AS(model.score_row(row, std::span(row).last(2)), InputError);
}

TEST_CASE("a bad file says what is wrong with it") {
  const SavedModel sound;
  const std::string bytes = sound.bytes();
  for (std::size_t size = 0; size < bytes.size(); ++size)
    CHECK(fault_of(bytes.substr(0, size)) == Fault::truncated);

  CHECK(fault_of("a,b\n1,2\n") == Fault::foreign);
  CHECK(fault_of(SavedModel{.manifest_name = "other.json"}.bytes()) == Fault::foreign);
  CHECK(fault_of(sound.with("loadstone", "other").bytes()) == Fault::foreign);
  CHECK(fault_of(sound.with("\"version\": 1", "\"version\": 4").bytes()) == Fault::newer);
  for (const char* version : {"\"version\": 2", "\"version\": 3"})
    CHECK_NOTHROW(load_bytes(sound.with("\"version\": 1", version).bytes()));
  CHECK(fault_of(sound.with("\"scoring\"", "\"scoring\": null, \"x\"").bytes()) ==
        Fault::no_scoring);
  CHECK_THROWS_AS(load_model("there is no such file"), std::filesystem::filesystem_error);
  CHECK_THROWS_AS(load_model("."), std::filesystem::filesystem_error);

  CHECK(fault_of(SavedModel{.compression = ZIP_CM_DEFLATE}.bytes()) == Fault::corrupted);
  std::string flipped = bytes;
  flipped[bytes.find(sound.arrays.at("arrays/4"))] ^= 1;
  CHECK(fault_of(flipped) == Fault::corrupted);
  for (const auto& [old, instead] : {std::pair{"{", ""},
                                     {"\"version\": 1", "\"version\": 0"},
                                     {"[3]", "[4]"},
                                     {"[3]", "[-3]"},
                                     {"[3]", "[3.5]"},
                                     {"[3]", "[]"},
                                     {"[3, 2]", "[2, 3]"},
                                     {"[3, 2]", "[3000000000, 2000000000]"},
                                     {"[3, 2]", "[9223372036854775811, 2]"},
                                     {"<f8", "<f4"},
                                     {"arrays/0", "arrays/9"},
                                     {"\"a\", ", ""},
                                     {"\"PC1\"", "1"},
                                     {"mean", "median"},
                                     {"-999", "[[9]]"},
                                     {"-999", "{\"a\": 9}"},
                                     {"-999", "\"x\""}}) {
    CAPTURE(std::string(instead));
    CHECK(fault_of(sound.with(old, instead).bytes()) == Fault::corrupted);
  }
  SavedModel not_finite;
  not_finite.arrays["arrays/0"] = bytes_of({1, NAN, 3});
  CHECK(fault_of(not_finite.bytes()) == Fault::corrupted);
}

TEST_CASE("a file that was altered and zipped again is refused") {
  SavedModel sound = SavedModel().with("\"kind\"", "\"checksums\": \"checksums.json\", \"kind\"");
  CHECK(fault_of(sound.bytes()) == Fault::corrupted);
  const auto entry = [](const std::string& name, const std::string& content) {
    std::uint32_t crc = ~0u;  // This is the CRC-32 of ZIP.
    for (const unsigned char byte : content) {
      crc ^= byte;
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return '"' + name + "\": " + std::to_string(~crc);
  };
  std::string list = entry("manifest.json", sound.manifest);
  for (const auto& [name, content] : sound.arrays) list += ", " + entry(name, content);
  sound.arrays["checksums.json"] = '{' + list + '}';
  CHECK_NOTHROW(load_bytes(sound.bytes()));
  CHECK(fault_of(sound.with("mean", "error").bytes()) == Fault::corrupted);
  CHECK(fault_of(sound.with("\"checksums\"", "\"x\"").bytes()) == Fault::corrupted);
  sound.arrays["arrays/0"] = bytes_of({1, 2, 4});
  CHECK(fault_of(sound.bytes()) == Fault::corrupted);
}

TEST_CASE("deep nesting does not overflow the stack") {
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  CHECK(fault_of(SavedModel{.manifest = deep}.bytes()) == Fault::foreign);
  for (const char* value : {"1", "\"a\"", "\"mean\"", "-999", "\"arrays/0\"", "\"<f8\"", "[3]"})
    CHECK(fault_of(SavedModel().with(value, deep).bytes()) == Fault::corrupted);
}

TEST_CASE("a mutated file is refused, or scores as before") {
  const std::string bytes = SavedModel().bytes();
  std::string alphabet(64, '\xff');
  for (int byte = 0; byte < 256; ++byte) alphabet += static_cast<char>(byte);
  std::mt19937 random(0);
  int refused = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    try {
      const Model model = load_bytes(mutated(bytes, random, alphabet));
      CHECK(scores_of(model, {2, -999, 8}) == Vector{2.5, -9.5});
    } catch (const ModelError&) {
      ++refused;
    }
  }
  CHECK(refused > 2500);
}

TEST_CASE("a mutated manifest or array with a valid checksum is refused, or is safe to use") {
  const SavedModel sound = SavedModel().with("mean", "iterative");
  std::mt19937_64 bits(0);
  std::mt19937 random(0);
  int loaded = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    SavedModel saved = sound;
    if (trial % 4)
      saved.manifest = mutated(saved.manifest, random, "0123456789012-.e[]{},:\" ");
    else
      saved.arrays["arrays/" + std::to_string(random() % 5)].replace(
          random() % 3 * 8, 8, bytes_of({std::bit_cast<double>(bits())}));
    try {
      const Model model = load_bytes(saved.bytes());
      ++loaded;
      CHECK(scores_of(model, {2, NAN, 8}).size() == model.score_names.size());
    } catch (const InputError&) {  // of the file, or of the row
    }
  }
  CHECK(loaded > 500);
}
