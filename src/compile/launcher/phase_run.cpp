#include "compile/launcher/phase_run.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>

#include "compile/args/words.hpp"
#include "compile/key/phase_key.hpp"
#include "compile/replay.hpp"

namespace wheelmill::compile {
namespace {

// nvcc's names with no process id in them, since one of them ends up in the object.
std::string in_scratch(const std::string& word, const Phases& phases, const Scratch& scratch) {
  constexpr std::string_view fixed = "tmpxft_00000000_";
  return replace_paths(word,
                       {{phases.temporary, join_path(scratch.path(), fixed)},
                        {phases.temporary.substr(phases.temporary.rfind('/') + 1), std::string(fixed)}});
}

Task task_of(const Step& step) {
  const auto& words = step.command.arguments;
  const auto real = std::ranges::find_if(words, [](const auto& word) { return word.starts_with("-arch="); });
  Task task{.command = step.command,
            .architecture = real != words.end() ? *real : option_value(step.command, "-arch"),
            .default_bytes = 2 * gigabyte};
  // One kernel file of flash-attention takes 3.5 GB.
  if (step.kind == StepKind::cicc) task.default_bytes = 4 * gigabyte;
  if (step.kind == StepKind::bundle) task.default_bytes = gigabyte / 2;
  return task;
}

// Objects that are linked by their module's id must differ in it, even if one source file and one output name
// serve for both.
std::string seed_for(const Plan& plan, const Key& key) {
  return Hasher().add(object_identity(plan)).add(plan.links_by_path ? key.digest : "").digest().substr(0, 8);
}

// When __FILE__ decides a template's argument, the host may launch a kernel that the device code lacks. Such
// a launch goes to cudafe++'s placeholder, and would fail only at run time. This makes it fail to assemble.
Result<> forbid_unknown_kernels(const Step& front_end) {
  constexpr std::string_view placeholder = "{ ::cudaLaunchKernel(0, 0, 0, 0, 0, 0);}";
  const auto path = option_value(front_end.command, "--gen_c_file_name");
  const auto code = TRY(read_file(path));
  return write_file(path, replace_all(code, placeholder, R"({ __asm__(".error");})"));
}

class PhaseRun {
 public:
  PhaseRun(const LaunchContext& context, const PhasedCompile& compile)
      : context_(context),
        plan_(compile.plan),
        key_(compile.key),
        scratch_(compile.scratch),
        source_(compile.source),
        reuse_(compile.reuse),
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
    auto made = TRY(outcome());
    made.needs_host_paths = paths_differ && results_[host].result.status != 0;
    return made;
  }

 private:
  // How a step ended. Each thread writes only those of its own steps.
  struct StepResult {
    Captured result;
    std::optional<Error> error;
    std::optional<uint64_t> saved_milliseconds;  // If it was reused.
    std::string ptx_digest;
    uint64_t cpu_milliseconds = 0;
    uint64_t peak_bytes = 0;
  };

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

  std::vector<size_t> steps_of(StepKind kind, std::optional<size_t> feeder = std::nullopt) const {
    std::vector<size_t> found;
    for (size_t i = 0; i < steps_.size(); ++i) {
      if (steps_[i].kind == kind && steps_[i].feeder == feeder.value_or(steps_[i].feeder)) found.push_back(i);
    }
    return found;
  }

  // No step begins after one has failed.
  void attempt(size_t i, const std::function<Result<>(size_t)>& work) {
    if (has_failed_) return;
    if (const auto done = work(i); !done) results_[i].error = done.error();
    if (results_[i].error || results_[i].result.status != 0) has_failed_ = true;
  }

  // Only cicc and ptxas are hermetic.
  std::optional<TaskFiles> declared_files(const Step& step) const {
    const auto& input = steps_[step.feeder].output;
    if (step.kind == StepKind::ptxas) return TaskFiles{.inputs = {input}, .outputs = {step.output}};
    if (step.kind != StepKind::cicc) return std::nullopt;
    return TaskFiles{.inputs = {input, option_value(step.command, "--module_id_file_name")},
                     .outputs = {step.output, option_value(step.command, "--stub_file_name")}};
  }

  Result<> run_step(size_t i, CpuSlot& slot) {
    auto task = task_of(steps_[i]);
    task.files = declared_files(steps_[i]);
    task.source = source_;
    task.is_short = has_short_text(key_);
    auto ran = context_.executor.run(task, slot);
    // A full disk is checked first, because it would explain any other error.
    TRY(scratch_.check_room());
    if (!ran) return std::unexpected(ran.error());
    auto& done = results_[i];
    done.result = std::move(ran->captured);
    done.cpu_milliseconds = ran->cpu_milliseconds;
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
    // This toolkit takes no seed, but it takes a whole id.
    TRY(write_file(path, module_id_));
    std::erase(command.arguments, "--gen_module_id_file");
    return run_step(i, slot);
  }

  void run_architecture(size_t cicc, CpuSlot& slot) {
    attempt(cicc, [&](size_t i) { return run_cicc(i, slot); });
    const auto real = steps_of(StepKind::ptxas, cicc);
    slot.in_parallel(real.size(), [&](CpuSlot& own, size_t which) {
      attempt(real[which], [&](size_t i) { return run_ptxas(i, own); });
    });
  }

  Result<> run_cicc(size_t i, CpuSlot& slot) {
    const auto& step = steps_[i];
    const auto& pass = key_.passes[steps_[step.feeder].pass];
    const auto encoded =
        TRY(run_cached_step(i, pass.digest + module_id_, pass.files, slot, [&]() -> Result<std::string> {
          return codec::encode(TRY(read_device_code(step, pass.files, plan_.paths.key)));
        }));
    if (results_[i].result.status != 0) return {};
    const auto code = codec::decode<DeviceCode>(encoded);
    if (!code) return fail("a stored phase is not in the expected form");
    results_[i].ptx_digest = code->ptx_digest;
    return results_[i].saved_milliseconds ? write_device_code(*code, step, pass.files) : Result<>{};
  }

  Result<> run_ptxas(size_t i, CpuSlot& slot) {
    const auto& step = steps_[i];
    const auto cubin = TRY(run_cached_step(i, results_[step.feeder].ptx_digest, {}, slot,
                                           [&] { return read_file(step.output); }));
    return results_[i].saved_milliseconds ? write_file(step.output, cubin) : Result<>{};
  }

  // The step's product: from the cache, or from `collect` after running it.
  Result<std::string> run_cached_step(size_t i, const std::string& input, const std::vector<NamedFile>& files,
                                      CpuSlot& slot, const std::function<Result<std::string>()>& collect) {
    const auto key = phase_key(plan_, key_, steps_[i], input);
    const auto claim = context_.claim_key(key, slot);
    auto& done = results_[i];
    if (auto entry =
            reuse_ == Reuse::phases ? load<Entry>(context_.storage, Section::phases, key) : std::nullopt) {
      done.result = replayed(*entry, files);
      done.saved_milliseconds = entry->milliseconds;
      return std::move(entry->object);
    }
    TRY(run_step(i, slot));
    if (done.result.status != 0) return std::string();
    auto entry = make_entry(TRY(collect()), done.result, files, done.cpu_milliseconds);
    if (entry.object.empty()) return fail("{} wrote an empty file", task_of(steps_[i]).tool());
    if (toolchain_holds(key_, plan_, context_.digest_cache()))
      std::ignore = store(context_.storage, Section::phases, key, entry);
    return std::move(entry.object);
  }

  // The messages come in nvcc's order, up to the first failure.
  Result<CompileResult> outcome() const {
    CompileResult made;
    for (const auto& done : results_) {
      made.cpu_milliseconds += done.cpu_milliseconds;
      made.peak_bytes = std::max(made.peak_bytes, done.peak_bytes);
    }
    for (size_t i = 0; i < steps_.size() && made.result.status == 0; ++i) {
      if (results_[i].error) return std::unexpected(*results_[i].error);
      const auto& result = results_[i].result;
      const auto& saved = results_[i].saved_milliseconds;
      made.result.output += result.output;
      made.result.error += result.error;
      made.result.status = result.status;
      if (result.status > 128 && result.status < 128 + NSIG) {
        made.result.error += fmt::format("nvcc error   : '{}' died due to signal {}\n",
                                         task_of(steps_[i]).tool(), result.status - 128);
      }
      if (steps_[i].kind == StepKind::cicc || steps_[i].kind == StepKind::ptxas) ++made.phases;
      if (saved) ++made.reused_phases;
      made.saved_milliseconds += saved.value_or(0);
    }
    return made;
  }

  const LaunchContext& context_;
  const Plan& plan_;
  const Key& key_;
  const Scratch& scratch_;
  std::string source_;
  Reuse reuse_;
  std::string seed_;  // Eight hexadecimal digits, in place of nvcc's process id and the time.
  std::vector<Step> steps_;
  std::vector<StepResult> results_;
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
    TRY(scratch.check_room());
    TRY(written);
  }
  return scratch;
}

std::string agree_on_origin(const Plan& plan, const Key& key, Storage& storage) {
  const auto front_end = std::ranges::find(plan.phases->steps, StepKind::front_end, &Step::kind);
  auto own = option_value(front_end->command, "--orig_src_path_name");
  const auto note =
      Hasher()
          .add_all({"origin 1", key.toolchain, source_identity(plan), key.snapshots.front().digest})
          .digest();
  // It is held for a moment only, so a seat may be kept.
  const auto claim = storage.claim(note, IfClaimed::wait);
  if (auto first = load<std::string>(storage, Section::notes, note)) return *std::move(first);
  std::ignore = store(storage, Section::notes, note, own);
  return own;
}

Result<CompileResult> run_phases(const LaunchContext& context, const PhasedCompile& compile, CpuSlot& slot) {
  return PhaseRun(context, compile).run(slot);
}

}  // namespace wheelmill::compile
