// The key of a compile: a hash of everything on which its object and its messages depend.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "compile/hasher.hpp"
#include "compile/key/preprocessed.hpp"
#include "compile/plan/plan.hpp"

namespace wheelmill::compile {

// A file as it was when it went into the key.
struct Snapshot {
  std::string path;
  FileIdentity identity;
  std::string digest;
};

// What one of the plan's passes wrote.
struct PassOutput {
  std::string text;
  std::string messages;
  std::string digest;  // Of the text alone, with its paths mapped.
  std::vector<NamedFile> files;
};

struct Key {
  // An object is stored under one of two digests. The first is the same in every checkout. The second adds
  // the real paths, and is for an object that contains one.
  std::string digest;
  std::string local_digest;
  bool embeds_paths = false;  // It is known before compiling that the object needs `local_digest`.
  Ingredients ingredients;
  std::vector<PassOutput> passes;  // Kept only for a plan with phases, which go on from them.
  std::vector<NamedFile> files;
  size_t dependency_count = 0;  // How many of the files the plan's `dependency_passes` named.
  bool reads_python = false;
  uint64_t text_bytes = 0;  // Of the longest pass.
  // What host code does with the project's paths, if device code gets other names for them.
  PathUse host_path_use = PathUse::none;

  // What `still_holds` needs.
  std::string toolchain;
  std::vector<Snapshot> snapshots;
  int64_t started_ns = 0;
  bool may_read_clock = false;
};

// Runs the plan's passes. The digests of tools are remembered in the directory `memory`. An error says why
// the compile cannot be cached.
Result<Key> make_key(const Plan& plan, const std::string& digest_cache);

// Whether the compile is likely to take about a second at most. A probe of CMake's has less text than this,
// even with CUDA's headers, and a file that includes torch's headers has more.
inline bool has_short_text(const Key& key) { return key.text_bytes < 2'000'000; }

// Whether an object that was compiled for this key belongs under its `local_digest`.
bool is_tied_to_its_paths(std::string_view object, const Key& key, const Plan& plan);

// Whether the tools are still those of the key.
bool toolchain_holds(const Key& key, const Plan& plan, const std::string& digest_cache);
// Whether a compile that ran between `make_key` and now saw what the key describes.
bool still_holds(const Key& key, const Plan& plan, const std::string& digest_cache);

}  // namespace wheelmill::compile
