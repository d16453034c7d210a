// Compiling by running nvcc's steps one by one: the architectures in parallel, and cicc and ptxas through the
// cache.
#pragma once

#include <string>
#include <vector>

#include "compile/key/key.hpp"
#include "compile/launcher/scratch.hpp"
#include "compile/launcher/worker.hpp"

namespace wheelmill::compile {

// What came of a compile. The object is in the plan's output.
struct Made {
  Captured result;
  size_t phases = 0;
  size_t reused_phases = 0;
  uint64_t saved_milliseconds = 0;
  // The host compiler failed, and the reason may be that device code saw other paths than host code.
  bool needs_host_paths = false;
};

enum class Reuse { phases, nothing };

// Moves the key's preprocessed text from memory to the files that the steps read.
Result<Scratch> lay_out_phases(const Plan& plan, Key& key);

// nvcc hashes the source's absolute path into names, so cells share phases only if they agree on one. It is
// that of the first cell to compile these bytes.
std::string agree_on_origin(const Plan& plan, const Key& key, const std::string& objects);

// An error means that the steps could not be run, not that one of them failed.
Result<Made> run_phases(const Plan& plan, const Key& key, const Scratch& scratch, const std::string& origin,
                        Reuse reuse, Worker& worker);

}  // namespace wheelmill::compile
