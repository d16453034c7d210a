// The cache key of a compile: a hash of everything that its object and its messages depend on.
//
// The key covers the toolchain, the options, the preprocessed text and the bytes of each file that was read.
// Paths are mapped to fixed names first, so that cells in different directories get the same key.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/error.hpp"
#include "compile/hasher.hpp"
#include "compile/key/preprocessed.hpp"
#include "compile/key/toolchain.hpp"
#include "compile/plan/plan.hpp"

namespace wheelmill::compile {

// Raise this version after any change that could make an existing key stand for a different object.
inline constexpr std::string_view key_version = "wheelmill key 5";

// The state of a file when it was hashed into the key.
struct Snapshot {
  std::string path;
  FileIdentity identity;
  std::string digest;
};

// The output of one preprocessor pass.
struct PassOutput {
  std::string text;
  std::string messages;
  std::string digest;  // The digest of the text only, with its paths mapped.
  std::vector<NamedFile> files;
  // The same two without Python's declarations. They are empty unless the text has Python.h and does not use
  // it.
  std::string digest_without_python;
  std::vector<NamedFile> files_without_python;
};

// A second pair of digests, for a compile that reads Python.h but does not use it. Every Python gets the
// same.
struct AnyPythonKey {
  std::string digest;
  std::string local_digest;
  std::vector<uint64_t> files;  // The indexes of the key's files that every Python reads, in a common order.

  static auto fields(auto& self) { return std::tie(self.digest, self.local_digest, self.files); }
};

// The part of a key that is needed to find an object and reuse it. A manifest stores this part.
struct KeySummary {
  // An object is stored under one of two digests. `digest` is the same in every checkout. `local_digest` also
  // covers the real paths, and is used for an object that contains one of them.
  std::string digest;
  std::string local_digest;
  bool embeds_paths = false;  // It is known before compiling that the object needs `local_digest`.
  std::optional<AnyPythonKey> any_python;
  std::string python_use;  // Why other Pythons cannot share the object, if the compile reads Python.h.
  std::vector<NamedFile> files;
  size_t dependency_count = 0;  // How many of `files` belong in nvcc's dependency file.
  uint64_t text_bytes = 0;      // The size of the longest preprocessed text.
  // How host code uses the project's paths. It is set only if device code sees other names for them.
  PathUse host_path_use = PathUse::none;

  static auto fields(auto& self) {
    return std::tie(self.digest, self.local_digest, self.embeds_paths, self.any_python, self.python_use,
                    self.files, self.dependency_count, self.text_bytes, self.host_path_use);
  }
};

struct Key : KeySummary {
  Ingredients ingredients;
  std::vector<PassOutput> passes;  // Kept only if the plan has phases, which compile this text.

  // The other fields let `key_is_current` detect changes.
  std::string toolchain;
  std::vector<Snapshot> snapshots;  // One for each file that was read, in the order of `files`.
  int64_t started_ns = 0;
  bool may_read_clock = false;
};

// Runs the plan's preprocessor passes and hashes the results. An error says why the compile cannot be cached.
Result<Key> make_key(const Plan& plan, const Toolchain& toolchain);

// Returns the files that `AnyPythonKey::files` selects.
std::vector<NamedFile> files_of_any_python(const KeySummary& key);

// Whether the compile is likely to take about a second at most. A CMake probe has less text than this limit,
// even with CUDA's headers. A file that includes torch's headers has more.
inline bool has_short_text(const Key& key) { return key.text_bytes < 2'000'000; }

// Whether an object that was compiled for this key belongs under its `local_digest`.
bool is_tied_to_its_paths(std::string_view object, const Key& key, const Plan& plan);

// Whether the tools are unchanged since the key was made. Their digests are cached in `digest_cache`.
bool toolchain_is_current(const Key& key, const Plan& plan, const std::string& digest_cache);
// Whether all inputs are unchanged since `make_key`. If so, a compile that ran meanwhile matches the key.
bool key_is_current(const Key& key, const Plan& plan, const std::string& digest_cache);

}  // namespace wheelmill::compile
