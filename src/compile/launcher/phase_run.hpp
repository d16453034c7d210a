// Compiles a CUDA file by running nvcc's steps one by one, without nvcc.
//
// nvcc runs cicc and ptxas once for each GPU architecture, and those runs take most of the time. When the
// launcher runs them itself, it can run the architectures in parallel and cache each run separately. So two
// cells with different lists of architectures still share the work that they have in common.
#pragma once

#include <string>

#include "compile/key/key.hpp"
#include "compile/launcher/context.hpp"
#include "compile/launcher/scratch.hpp"

namespace wheelmill::compile {

// The result of a compile. The object itself is in the plan's output file.
struct CompileResult {
  Captured result;
  uint64_t cpu_milliseconds = 0;     // Of the tools that ran.
  uint64_t worker_milliseconds = 0;  // The part of that time that other machines spent.
  uint64_t peak_bytes = 0;           // The most memory that one phase used.
  size_t phases = 0;
  size_t reused_phases = 0;
  Strings phase_keys;
  uint64_t saved_milliseconds = 0;  // The CPU time that the reused phases took when they first ran.
  // The host compiler failed, possibly because device code and host code saw different paths.
  bool needs_host_paths = false;
};

enum class Reuse { phases, nothing };

// Moves the key's preprocessed text from memory into the files that the steps read.
Result<Scratch> lay_out_phases(const Plan& plan, Key& key);

// Returns the path that nvcc's tools are told the source has. They hash that path into symbol names, so cells
// can share phases only if they all use one path. The first cell that compiles these bytes chooses its own.
std::string agree_on_origin(const Plan& plan, const Key& key, Storage& storage);
// The key of the note that holds that path.
std::string origin_note_key(const Plan& plan, const Key& key);

// A key for all device phases of a file together, which is the same in every checkout. It only finds them in
// a remote store: each phase is still checked by its own key. `key` must have its passes.
std::string device_code_key(const Plan& plan, const Key& key);

struct PhasedCompile {
  const Plan& plan;
  const Key& key;
  const Scratch& scratch;
  std::string source;  // The source file's path in its project.
  std::string origin;  // From `agree_on_origin`.
  Reuse reuse = Reuse::phases;
};

// An error means that the steps could not be run. A step that fails gives a result with its exit status.
Result<CompileResult> run_phases(const LaunchContext& context, const PhasedCompile& compile, CpuSlot& slot);

}  // namespace wheelmill::compile
