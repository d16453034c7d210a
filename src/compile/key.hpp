// The key of a compile: a hash of everything on which its object and its messages depend.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "compile/hash.hpp"
#include "compile/plan.hpp"
#include "compile/preprocessed.hpp"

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
  std::string digest;
  Ingredients ingredients;
  std::vector<PassOutput> passes;  // Kept only for a plan with phases, which go on from them.
  std::vector<NamedFile> files;
  size_t dependency_count = 0;  // How many of the files the plan's `dependency_passes` named.
  bool reads_python = false;

  // What `still_holds` needs.
  std::string toolchain;
  std::vector<Snapshot> snapshots;
  int64_t started_ns = 0;
  bool may_read_clock = false;
};

// Runs the plan's passes. The digests of tools are remembered in the folder `memory`. An error says why the
// compile cannot be cached.
Result<Key> make_key(const Plan& plan, const std::string& memory);

// Whether the tools are still those of the key.
bool toolchain_holds(const Key& key, const Plan& plan, const std::string& memory);
// Whether a compile that ran between `make_key` and now saw what the key describes.
bool still_holds(const Key& key, const Plan& plan, const std::string& memory);

}  // namespace wheelmill::compile
