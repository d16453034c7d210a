// Takes single runs of cicc and ptxas from the cache, and stores the runs that were misses.
//
// Cells that need the same run at the same time wait for one of them to do it.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "compile/key/device_text.hpp"
#include "compile/launcher/phase_run.hpp"

namespace wheelmill::compile {

struct StepResult {
  Captured result;
  std::optional<Error> error;
  std::optional<uint64_t> saved_milliseconds;  // Set if the step was a cache hit.
  std::string ptx_digest;
  std::string key;  // The most widely shared key under which the cache has the step's output.
  uint64_t cpu_milliseconds = 0;
  bool ran_on_worker = false;
  uint64_t peak_bytes = 0;
};

// A step that is ready to run.
struct PendingStep {
  const Step& step;
  CpuSlot& slot;
  StepResult& done;
  std::function<Result<>()> run;  // Runs the tool, and fills in `done`.
};

// Whether a cached stub may be used although the lines that it names have moved.
enum class StubLines { any, exact };

// Several threads may use one PhaseCache, each for its own steps.
class PhaseCache {
 public:
  PhaseCache(const LaunchContext& context, const PhasedCompile& compile, StubLines stub_lines)
      : context_(context), compile_(compile), stub_lines_(stub_lines) {}

  // These leave the step's output in its files, unless the step fails.
  Result<> run_cicc(const PendingStep& cicc, const Step& preprocessor, const std::string& module_id);
  Result<> run_ptxas(const PendingStep& ptxas, const std::string& ptx_digest) const;

  // Whether a cached stub was used that names lines which have moved since.
  bool has_moved_stub() const { return has_moved_stub_; }

 private:
  struct Lookup {
    std::string input;  // A digest of everything that the step reads.
    std::span<const NamedFile> files;
    std::function<Result<std::string>()> collect;     // Reads the step's output after it has run.
    std::function<bool(const std::string&)> accepts;  // Whether a cached output can be used.
    std::function<bool()> may_store;  // Whether the output is right for every cell with this key.
  };

  Result<> run_cicc_for_this_python(const PendingStep& cicc, const Step& preprocessor,
                                    const std::string& module_id);
  Result<bool> run_cicc_by_key(const PendingStep& cicc, const DeviceText& text, const std::string& module_id,
                               std::function<bool()> may_store = {});
  Result<std::optional<std::string>> load_or_run(const PendingStep& pending, const Lookup& lookup) const;

  const LaunchContext& context_;
  const PhasedCompile& compile_;
  StubLines stub_lines_;
  std::atomic<bool> has_moved_stub_ = false;
};

}  // namespace wheelmill::compile
