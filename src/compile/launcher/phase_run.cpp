#include "compile/launcher/phase_run.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>

#include "compile/args/words.hpp"
#include "compile/key/phase_key.hpp"
#include "compile/launcher/phase_cache.hpp"
#include "compile/replay.hpp"

namespace wheelmill::compile {
namespace {

// Moves nvcc's temporary files into the scratch directory. The process id in their names is replaced by
// zeros, because one of the names ends up in the object.
std::string in_scratch(const std::string& word, const Phases& phases, const Scratch& scratch) {
  constexpr std::string_view fixed = "tmpxft_00000000_";
  return replace_paths(word,
                       {{phases.temporary, join_path(scratch.path(), fixed)},
                        {phases.temporary.substr(phases.temporary.rfind('/') + 1), std::string(fixed)}});
}

// Relocatable device code is linked by module id, so different objects need different ids. For such code the
// seed includes the key, because two objects can have the same source path and the same output name.
std::string seed_for(const Plan& plan, const Key& key) {
  const auto& digest = key.any_python ? key.any_python->digest : key.digest;
  return Hasher().add(object_identity(plan)).add(plan.links_by_path ? digest : "").digest().substr(0, 8);
}

// When __FILE__ determines a template argument, host code may launch a kernel that the device code lacks.
// cudafe++ sends such a launch to a placeholder, which would fail only at run time. This function changes the
// placeholder so that it fails to assemble.
Result<> forbid_unknown_kernels(const Step& front_end) {
  constexpr std::string_view placeholder = "{ ::cudaLaunchKernel(0, 0, 0, 0, 0, 0);}";
  const auto path = option_value(front_end.command, "--gen_c_file_name");
  const auto code = TRY(read_file(path));
  return write_file(path, replace_all(code, placeholder, R"({ __asm__(".error");})"));
}

class PhaseRun {
 public:
  PhaseRun(const LaunchContext& context, const PhasedCompile& compile, StubLines stub_lines)
      : context_(context),
        plan_(compile.plan),
        key_(compile.key),
        scratch_(compile.scratch),
        source_(compile.source),
        cache_(context, compile, stub_lines),
        seed_(seed_for(plan_, key_)),
        steps_(plan_.phases->steps),
        results_(steps_.size()) {
    for (auto& step : steps_) adapt(step, compile.origin);
  }

  Result<CompileResult> run(CpuSlot& slot) {
    for (const size_t i : steps_of(StepKind::preprocess))
      results_[i].result.error = key_.passes[steps_[i].pass].messages;
    attempt(steps_of(StepKind::front_end)[0], [&](size_t i) { return run_front_end(i, slot); });
    if (!has_failed_) {
      const auto architectures = steps_of(StepKind::cicc);
      slot.in_parallel(architectures.size(),
                       [&](CpuSlot& own, size_t i) { run_architecture(architectures[i], own); });
    }
    attempt(steps_of(StepKind::bundle)[0], [&](size_t i) { return run_step(i, slot); });
    const size_t host = steps_of(StepKind::host)[0];
    const bool paths_differ = key_.host_path_use != PathUse::none;
    attempt(host, [&](size_t i) -> Result<> {
      if (paths_differ) TRY(forbid_unknown_kernels(steps_[steps_of(StepKind::front_end)[0]]));
      return run_step(i, slot);
    });
    auto compiled = TRY(outcome());
    compiled.needs_host_paths = paths_differ && results_[host].result.status != 0;
    return compiled;
  }

  // Whether the host compiler's messages may name the lines that a cached stub had before they moved.
  bool may_name_old_lines() const {
    const auto& host = results_.back().result;
    return cache_.has_moved_stub() && !(host.output.empty() && host.error.empty());
  }

 private:
  void adapt(Step& step, const std::string& origin) const {
    auto& words = step.command.arguments;
    for (size_t i = 1; i < words.size(); ++i) {
      words[i] =
          words[i - 1] == "--orig_src_path_name" ? origin : in_scratch(words[i], *plan_.phases, scratch_);
    }
    step.output = in_scratch(step.output, *plan_.phases, scratch_);
    const bool is_front = step.kind == StepKind::front_end || step.kind == StepKind::cicc;
    if (is_front && plan_.phases->takes_seed && std::ranges::count(words, "--frandom-seed") == 0) {
      words.insert(words.begin() + 1, {"--frandom-seed", "0x" + seed_});
    }
    if (step.kind == StepKind::host) {
      append(words, plan_.paths.object.options());
      if (!scratch_.path().contains('='))
        words.push_back(fmt::format("-ffile-prefix-map={}=/tmp", scratch_.path()));
    }
  }

  std::vector<size_t> steps_of(StepKind kind, std::optional<size_t> producer = std::nullopt) const {
    std::vector<size_t> found;
    for (size_t i = 0; i < steps_.size(); ++i) {
      if (steps_[i].kind == kind && steps_[i].producer == producer.value_or(steps_[i].producer))
        found.push_back(i);
    }
    return found;
  }

  // Runs a step, unless another step has already failed.
  void attempt(size_t i, const std::function<Result<>(size_t)>& work) {
    if (has_failed_) return;
    if (const auto done = work(i); !done) results_[i].error = done.error();
    if (results_[i].error || results_[i].result.status != 0) has_failed_ = true;
  }

  // Only cicc and ptxas are hermetic.
  std::optional<TaskFiles> declared_files(const Step& step) const {
    if (step.kind != StepKind::cicc && step.kind != StepKind::ptxas) return std::nullopt;
    TaskFiles files{.inputs = {steps_[step.producer].output}, .outputs = {step.output}};
    const auto& settings = plan_.phases->settings;
    for (size_t i = 0; i < settings.size(); i += 2) files.variables.push_back(settings[i]);
    if (step.kind == StepKind::cicc) {
      files.inputs.push_back(option_value(step.command, "--module_id_file_name"));
      files.outputs.push_back(option_value(step.command, "--stub_file_name"));
    }
    return files;
  }

  Result<> run_step(size_t i, CpuSlot& slot) {
    auto task = phase_task(steps_[i].command);
    task.files = declared_files(steps_[i]);
    task.source = source_;
    task.is_short = has_short_text(key_);
    auto ran = context_.executor.run(task, slot);
    // A full disk is checked first, because it would explain any other error.
    TRY(scratch_.check_free_space());
    if (!ran) return std::unexpected(ran.error());
    auto& done = results_[i];
    done.result = std::move(ran->captured);
    done.cpu_milliseconds = ran->cpu_milliseconds;
    done.ran_on_worker = ran->ran_on_worker;
    done.peak_bytes = std::max(done.peak_bytes, ran->peak_bytes);
    return {};
  }

  Result<> run_front_end(size_t i, CpuSlot& slot) {
    TRY(run_step(i, slot));
    if (results_[i].result.status != 0) return {};
    auto& command = steps_[i].command;
    const auto path = option_value(command, "--module_id_file_name");
    const auto id = TRY(read_file(path));
    module_id_ = seeded_module_id(id, seed_);
    if (module_id_ == id) return {};
    // This toolkit has no option for a seed. But it accepts a ready-made module id, so the step runs again
    // with one.
    TRY(write_file(path, module_id_));
    std::erase(command.arguments, "--gen_module_id_file");
    return run_step(i, slot);
  }

  PendingStep pending(size_t i, CpuSlot& slot) {
    return {steps_[i], slot, results_[i], [this, i, &slot] { return run_step(i, slot); }};
  }

  void run_architecture(size_t cicc, CpuSlot& slot) {
    attempt(cicc, [&](size_t i) {
      return cache_.run_cicc(pending(i, slot), steps_[steps_[i].producer], module_id_);
    });
    const auto real = steps_of(StepKind::ptxas, cicc);
    slot.in_parallel(real.size(), [&](CpuSlot& own, size_t which) {
      attempt(real[which],
              [&](size_t i) { return cache_.run_ptxas(pending(i, own), results_[cicc].ptx_digest); });
    });
  }

  // Joins the steps' messages in nvcc's order, up to the first step that failed.
  Result<CompileResult> outcome() const {
    CompileResult compiled;
    for (const auto& done : results_) {
      compiled.cpu_milliseconds += done.cpu_milliseconds;
      if (done.ran_on_worker) compiled.worker_milliseconds += done.cpu_milliseconds;
      compiled.peak_bytes = std::max(compiled.peak_bytes, done.peak_bytes);
    }
    for (size_t i = 0; i < steps_.size() && compiled.result.status == 0; ++i) {
      if (results_[i].error) return std::unexpected(*results_[i].error);
      const auto& result = results_[i].result;
      const auto& saved = results_[i].saved_milliseconds;
      compiled.result.output += result.output;
      compiled.result.error += result.error;
      compiled.result.status = result.status;
      if (result.status > 128 && result.status < 128 + NSIG) {
        compiled.result.error += fmt::format("nvcc error   : '{}' died due to signal {}\n",
                                             phase_task(steps_[i].command).tool(), result.status - 128);
      }
      if (steps_[i].kind == StepKind::cicc || steps_[i].kind == StepKind::ptxas) ++compiled.phases;
      if (saved) ++compiled.reused_phases;
      if (!results_[i].key.empty()) compiled.phase_keys.push_back(results_[i].key);
      compiled.saved_milliseconds += saved.value_or(0);
    }
    return compiled;
  }

  const LaunchContext& context_;
  const Plan& plan_;
  const Key& key_;
  const Scratch& scratch_;
  std::string source_;
  PhaseCache cache_;
  std::string seed_;  // Eight hexadecimal digits that replace nvcc's process id and the time.
  std::vector<Step> steps_;
  std::vector<StepResult> results_;  // Each thread writes only the results of its own steps.
  std::string module_id_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace

Result<Scratch> lay_out_phases(const Plan& plan, Key& key) {
  auto scratch = TRY(Scratch::create(parent_path(plan.phases->temporary)));
  for (const auto& step : plan.phases->steps) {
    if (step.kind != StepKind::preprocess) continue;
    std::string text;
    text.swap(key.passes[step.pass].text);
    const auto written = write_file(in_scratch(step.output, *plan.phases, scratch), text);
    TRY(scratch.check_free_space());
    TRY(written);
  }
  return scratch;
}

std::string origin_note_key(const Plan& plan, const Key& key) {
  return Hasher()
      .add_all({"origin 1", key.toolchain, source_identity(plan), key.snapshots.front().digest})
      .digest();
}

std::string device_code_key(const Plan& plan, const Key& key) {
  Hasher hasher;
  hasher.add_all({"device code 1", origin_note_key(plan, key)}).add_all(plan.key_parts);
  for (size_t i = 0; i < key.passes.size(); ++i) {
    const auto& pass = key.passes[i];
    if (is_device_pass(*plan.phases, i))
      hasher.add(pass.digest_without_python.empty() ? pass.digest : pass.digest_without_python);
  }
  return hasher.digest();
}

std::string agree_on_origin(const Plan& plan, const Key& key, Storage& storage) {
  const auto front_end = std::ranges::find(plan.phases->steps, StepKind::front_end, &Step::kind);
  return agree_on_note(storage, origin_note_key(plan, key),
                       option_value(front_end->command, "--orig_src_path_name"));
}

Result<CompileResult> run_phases(const LaunchContext& context, const PhasedCompile& compile, CpuSlot& slot) {
  PhaseRun first(context, compile,
                 host_code_records_positions(compile.plan) ? StubLines::exact : StubLines::any);
  auto compiled = TRY(first.run(slot));
  if (!first.may_name_old_lines()) return compiled;
  return PhaseRun(context, compile, StubLines::exact).run(slot);
}

}  // namespace wheelmill::compile
