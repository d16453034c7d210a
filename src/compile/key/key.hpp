// The cache key of a compile: a hash of everything that its object and its messages depend on.
//
// The key covers the toolchain, the options, the preprocessed text and the bytes of each file that was read.
// Paths are mapped to fixed names first, so that cells in different directories get the same key.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "compile/hasher.hpp"
#include "compile/key/preprocessed.hpp"
#include "compile/plan/plan.hpp"

namespace wheelmill::compile {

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
};

struct Key {
  // An object is stored under one of two digests. `digest` is the same in every checkout. `local_digest` also
  // covers the real paths, and is used for an object that contains one of them.
  std::string digest;
  std::string local_digest;
  bool embeds_paths = false;  // It is known before compiling that the object needs `local_digest`.
  Ingredients ingredients;
  std::vector<PassOutput> passes;  // Kept only if the plan has phases, which compile this text.
  std::vector<NamedFile> files;
  size_t dependency_count = 0;  // How many of `files` belong in nvcc's dependency file.
  bool reads_python = false;
  uint64_t text_bytes = 0;  // The size of the longest preprocessed text.
  // How host code uses the project's paths. It is set only if device code sees other names for them.
  PathUse host_path_use = PathUse::none;

  // The other fields let `key_is_current` detect changes.
  std::string toolchain;
  std::vector<Snapshot> snapshots;
  int64_t started_ns = 0;
  bool may_read_clock = false;
};

// Runs the plan's preprocessor passes and hashes the results. The digests of tools are cached in the
// directory `digest_cache`. An error says why the compile cannot be cached.
Result<Key> make_key(const Plan& plan, const std::string& digest_cache);

// Whether the compile is likely to take about a second at most. A CMake probe has less text than this limit,
// even with CUDA's headers. A file that includes torch's headers has more.
inline bool has_short_text(const Key& key) { return key.text_bytes < 2'000'000; }

// Whether an object that was compiled for this key belongs under its `local_digest`.
bool is_tied_to_its_paths(std::string_view object, const Key& key, const Plan& plan);

// Whether the tools are unchanged since the key was made.
bool toolchain_is_current(const Key& key, const Plan& plan, const std::string& digest_cache);
// Whether all inputs are unchanged since `make_key`. If so, a compile that ran meanwhile matches the key.
bool key_is_current(const Key& key, const Plan& plan, const std::string& digest_cache);

}  // namespace wheelmill::compile
