#include "compile/launcher/launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <random>

#include "compile/child.hpp"
#include "compile/launcher/code_digest.hpp"
#include "compile/launcher/lookup.hpp"
#include "compile/launcher/phase_run.hpp"
#include "compile/launcher/remote_lookup.hpp"
#include "compile/manifest/known_call.hpp"
#include "compile/plan/project.hpp"
#include "compile/record.hpp"
#include "compile/replay.hpp"
#include "compile/storage/history.hpp"

namespace wheelmill::compile {
namespace {

// Prints a compile's messages and returns its status.
int print_result(const Captured& result) {
  best_effort(write_all(STDOUT_FILENO, result.output));
  best_effort(write_all(STDERR_FILENO, result.error));
  return result.status;
}

std::string name_in_project(const std::string& source) {
  const auto directory = current_directory().value_or("/");
  const auto path = normal_path(join_path(directory, source));
  const auto project = find_project(directory, source).root;
  return project != "/" && path.starts_with(project + "/") ? path.substr(project.size() + 1) : path;
}

// Data from a pipe cannot be read twice, so such a call is not cached. It also skips admission, because the
// pipe's writer may be a compile that is waiting for a CPU.
bool reads_stream(const Call& call) {
  const auto is_stream = [](const std::string& word) {
    return word.contains("/dev/stdin") || word.contains("/dev/fd/") || word.contains("/proc/self/fd/");
  };
  return !std::ranges::all_of(call.sources, is_file) || std::ranges::any_of(call.words_except({}), is_stream);
}

class Launch {
 public:
  Launch(const LaunchContext& context, Driver driver, const Command& compiler, const Call& call)
      : context_(context),
        settings_(context.settings),
        driver_(driver),
        compiler_(compiler),
        call_(call),
        source_(name_in_project(call.sources.front())),
        status_(settings_.log),
        slot_(settings_, status_),
        verifies_(settings_.options.verify_percent > 0 &&
                  std::cmp_less(std::random_device()() % 100, settings_.options.verify_percent)) {}

  int run() {
    auto status = run_cached(DevicePaths::mapped);
    if (!status) status = compile_unchanged(status.error().message);
    if (!status) status = report(status.error());
    if (*status != 0) {
      record_.outcome = Outcome::failed;
      record_.compile_milliseconds = 0;
    }
    record_.milliseconds = own_cpu_milliseconds() - own_start_ + tool_milliseconds();
    record_.reads_python = lookup_ && !key().python_use.empty();
    if (*status == 0) record_.object_bytes = output_bytes();
    log();
    return *status;
  }

 private:
  // Returns the exit status. An error says why the call must run unchanged and uncached instead.
  Result<int> run_cached(DevicePaths device_paths) {
    if (settings_.objects.empty()) return fail("WHEELMILL_OBJECTS is not set");
    if (!call_.refusal.empty()) return fail("{}", call_.refusal);
    if (reads_stream(call_)) return fail("an input or output is not an ordinary file");
    const KnownCalls known_calls(context_.known_calls(), compiler_, call_);
    const bool is_first_try = device_paths == DevicePaths::mapped;
    if (is_first_try && !verifies_) {
      if (const auto found = find_known_call(known_calls)) return reuse(*found);
    }
    plan_ =
        TRY(driver_ == Driver::nvcc ? plan_nvcc(compiler_, call_, device_paths) : plan_gcc(compiler_, call_));
    auto toolchain = TRY(identify_toolchain(plan_, settings_.digest_cache()));
    const auto list_key = manifest_list_key(plan_, toolchain);
    if (is_first_try) known_calls.remember(plan_, toolchain, list_key);
    lookup_ = std::make_unique<Lookup>(context_, plan_, call_, slot_, list_key);
    TRY(lookup_->find_key(std::move(toolchain), may_pass_the_queue()));

    // Host code and device code must agree on sizes and on kernel names. If the project's paths may affect
    // those, the compile starts again, and device code gets the same paths as host code.
    const auto status = key().host_path_use == PathUse::as_size ? std::nullopt : TRY(reuse_or_compile());
    if (status) return *status;
    scratch_.reset();
    remote_.reset();
    return run_cached(DevicePaths::like_host);
  }

  std::optional<FoundEntry> find_known_call(const KnownCalls& known_calls) {
    auto begun = start_plan(compiler_, call_);
    auto known = begun ? known_calls.recall(std::move(*begun)) : std::nullopt;
    if (!known) return std::nullopt;
    plan_ = std::move(known->plan);
    lookup_ = std::make_unique<Lookup>(context_, plan_, call_, slot_, known->manifest_list_key);
    return lookup_->use_manifest() ? lookup_->find_entry() : std::nullopt;
  }

  Key& key() const { return lookup_->key(); }

  // Returns the exit status, or nothing if device code needs the same paths as host code.
  Result<std::optional<int>> reuse_or_compile() {
    if (const auto found = lookup_->find_entry()) return TRY(reuse(*found));
    const auto claim = lookup_->claim();
    if (const auto found = lookup_->find_entry()) return TRY(reuse(*found));
    if (context_.scoped_storage != nullptr) {
      remote_.emplace(context_, plan_, *lookup_, slot_, source_, is_for_gpu());
      if (const auto found = remote_->find_or_claim()) {
        record_.is_remote_hit = true;
        return TRY(reuse(*found));
      }
    }
    return compile_and_store();
  }

  Result<int> reuse(const FoundEntry& found) {
    const auto& [entry, place] = found;
    record_.outcome = Outcome::reused;
    record_.compile_milliseconds = entry.milliseconds;
    if (verifies_) {
      if (!TRY(verify(entry, place))) return 1;
      add_remark("verified");
      if (lookup_->used_manifest()) add_remark("found through a manifest");
      if (place.is_for_any_python) add_remark("can be shared with another Python");
    }
    TRY(write_file_atomically(plan_.places.output, entry.object));
    TRY(lookup_->write_dependencies());
    return print_result(replayed(entry, place.files));
  }

  uint64_t tool_milliseconds() const {
    return children_cpu_milliseconds() - children_start_ + worker_milliseconds_;
  }

  // With workers, hundreds of files are preprocessed before the first one is finished. Their text must not
  // fill the disk.
  void wait_for_scratch_space() {
    while (plan_.phases && is_short_of_space(parent_path(plan_.phases->temporary), settings_.options.cpus)) {
      key().passes = {};
      slot_.wait(WaitReason::disk, [] { sleep(1); });
    }
  }

  Result<std::optional<int>> compile_and_store() {
    if (!settings_.pool.empty()) wait_for_scratch_space();
    TRY(lookup_->complete_key());
    const auto origin = plan_.phases ? agree_on_origin(plan_, key(), context_.storage) : own_origin();
    const auto compiled = TRY(compile(origin, Reuse::phases));
    if (compiled.needs_host_paths) return std::nullopt;
    // The phases use the text that was preprocessed for the key, so that time counts as part of the compile.
    record_.compile_milliseconds =
        plan_.phases ? tool_milliseconds() + compiled.saved_milliseconds : compiled.cpu_milliseconds;
    if (compiled.result.status != 0) return print_result(compiled.result);

    auto object = read_file(plan_.places.output).value_or("");
    const auto place = lookup_->place_for(object, compiled.result);
    auto entry = make_entry(std::move(object), compiled.result, place.files, record_.compile_milliseconds);
    entry.origin = origin;
    record_.outcome = Outcome::compiled;
    if (compiled.reused_phases > 0) {
      if (verifies_ && !TRY(verify(entry, place))) return 1;
      add_remark(fmt::format("{} of {} device phases were reused", compiled.reused_phases, compiled.phases));
    }
    if (const auto stored = store_entry(entry, place); !stored) {
      note_uncached_reason(stored.error().message);
    } else if (remote_) {
      remote_->upload(place, entry.milliseconds, device_code_of(compiled));
    }
    return print_result(compiled.result);
  }

  std::vector<StorageAddress> device_code_of(const CompileResult& compiled) const {
    if (!plan_.phases) return {};
    std::vector<StorageAddress> addresses{{Section::notes, origin_note_key(plan_, key())}};
    for (const auto& phase : compiled.phase_keys) addresses.emplace_back(Section::phases, phase);
    return addresses;
  }

  Result<CompileResult> compile(const std::string& origin, Reuse reuse) {
    TRY(lookup_->complete_key());
    if (!plan_.phases) {
      auto ran = TRY(run_whole_call(plan_.compile, has_short_text(key())));
      return CompileResult{.result = std::move(ran.captured), .cpu_milliseconds = ran.cpu_milliseconds};
    }
    if (!scratch_) scratch_.emplace(TRY(lay_out_phases(plan_, key())));
    TRY(lookup_->write_dependencies());
    auto compiled = TRY(run_phases(context_, {plan_, key(), *scratch_, source_, origin, reuse}, slot_));
    record_.peak_bytes = std::max(record_.peak_bytes, compiled.peak_bytes);
    worker_milliseconds_ += compiled.worker_milliseconds;
    return compiled;
  }

  Result<> store_entry(const Entry& entry, const EntryPlace& place) {
    if (entry.object.empty()) return fail("the compiler wrote an empty object");
    if (!key_is_current(key(), plan_, settings_.digest_cache()))
      return fail("an input file or __TIME__ changed during the compile");
    if (place.is_local && !plan_.links_by_path)
      add_ingredient(key().ingredients, Ingredient::place, "the project's directory", plan_.paths.location);
    auto& python_use = key().python_use;
    const auto reasons =
        note_compiled(context_.storage, source_, place.digest, key().ingredients, python_use);
    if (reasons.front().starts_with(another_python))
      python_use = reasons.front().substr(another_python.size());
    if (!python_use.empty()) add_remark(std::string(python_remark) + python_use);
    if (const auto stored = store(context_.storage, Section::entries, place.digest, entry); !stored)
      return fail("{}", stored.error().message);
    return {};
  }

  void add_remark(const std::string& remark) {
    record_.reason += (record_.reason.empty() ? "" : "; ") + remark;
  }

  // Compiles again without the cache. If the code differs from the entry's, prints an error and returns
  // false.
  Result<bool> verify(const Entry& entry, const EntryPlace& place) {
    const auto& output = plan_.places.output;
    const auto fresh_object = [&]() -> Result<std::string> {
      const auto compiled = TRY(compile(entry.origin, Reuse::nothing));
      if (compiled.result.status == 0) return read_file(output);
      print_result(compiled.result);
      return std::string();
    };
    const auto fresh = TRY(fresh_object());
    if (fresh == entry.object || code_digest(fresh) == code_digest(entry.object)) return true;
    if (!key_is_current(key(), plan_, settings_.digest_cache()))
      return fail("an input file changed during verification");
    const bool names_another_path = !plan_.phases && entry.origin != own_origin();
    if (!fresh.empty() && plan_.may_vary &&
        (names_another_path || code_digest(TRY(fresh_object())) != code_digest(fresh))) {
      return fail("the cache hit cannot be verified, because this call gives a different object each time");
    }

    record_.failed_verification = true;
    record_.reason = "the cached object differs from a fresh compile";
    std::ignore = context_.storage.remove(Section::entries, place.digest);
    if (record_.is_remote_hit) remote_->discard();
    best_effort(remove_tree(output));
    best_effort(write_file(output + ".cached", entry.object));
    best_effort(write_file(output + ".fresh", fresh));
    report(fail("verification failed: the cached object of {} differs from a fresh compile", source_)
               .help("the cache entry was removed, and the two objects are in {0}.cached and {0}.fresh. The "
                     "compile depends on something that is not in its cache key: please report it",
                     output)
               .error());
    return false;
  }

  Result<int> compile_unchanged(const std::string& reason) {
    scratch_.reset();
    remote_.reset();
    lookup_.reset();
    record_.reason.clear();
    record_.is_remote_hit = false;
    const uint64_t start = children_cpu_milliseconds();
    const int status = reads_stream(call_)
                           ? TRY(run_child(compiler_))
                           : print_result(TRY(run_whole_call(compiler_, looks_like_a_probe())).captured);
    record_.compile_milliseconds = children_cpu_milliseconds() - start;
    if (status == 0) note_uncached_reason(reason);
    return status;
  }

  bool is_for_gpu() const {
    return driver_ == Driver::nvcc || std::ranges::count(call_.values(Role::language), "hip") > 0;
  }

  // Guesses whether the compile is short before its text is known. The feature probes of CMake and autoconf
  // name no include directory.
  bool looks_like_a_probe() const {
    return std::ranges::none_of(call_.arguments, [](const Argument& argument) {
      return argument.name == "-I" || argument.name == "-isystem";
    });
  }

  // Whether the preprocessor may run before compiles that have already begun. A file that does so could be
  // claimed in the remote store long before this machine has a CPU for it.
  bool may_pass_the_queue() const {
    return settings_.helper.empty() ? !is_for_gpu() || looks_like_a_probe()
                                    : !is_for_gpu() && looks_like_a_probe();
  }

  Result<TaskResult> run_whole_call(const Command& command, bool is_short) {
    const uint64_t host_bytes = is_short ? gigabyte / 2 : 2 * gigabyte;
    const int threads =
        driver_ == Driver::nvcc ? nvcc_threads(call_, *compiler_.environment, settings_.options.cpus) : 1;
    const Task task{.command = command,
                    .source = source_,
                    .threads = threads,
                    .default_bytes = is_for_gpu() ? 4 * gigabyte : host_bytes,
                    .is_short = is_short};
    auto ran = TRY(context_.executor.run(task, slot_));
    record_.peak_bytes = std::max(record_.peak_bytes, ran.peak_bytes);
    return ran;
  }

  // Returns 0 unless the call makes exactly one object. Other calls make a program, or several objects.
  uint64_t output_bytes() const {
    if (call_.sources.size() != 1 || !call_.has(Role::compile)) return 0;
    return file_info(call_.output()).value_or(FileInfo{}).size;
  }

  std::string own_origin() const {
    return driver_ == Driver::nvcc ? real_path(plan_.places.source).value_or("") : "";
  }

  void note_uncached_reason(const std::string& reason) {
    record_.outcome = Outcome::uncached;
    record_.reason = reason;
    note_uncached(context_.storage, source_, reason);
  }

  void log() const {
    if (settings_.log.empty()) return;
    auto record = record_;
    record.milliseconds /= call_.sources.size();
    record.compile_milliseconds /= call_.sources.size();
    std::string lines;
    for (const auto& source : call_.sources) {
      record.source = name_in_project(source);
      lines += format_record(record);
    }
    append_records(settings_.log, lines);
  }

  const LaunchContext& context_;
  const Settings& settings_;
  Driver driver_;
  const Command& compiler_;
  const Call& call_;
  std::string source_;
  LauncherStatus status_;
  CpuSlot slot_;
  bool verifies_;
  Plan plan_;
  std::unique_ptr<Lookup> lookup_;
  std::optional<RemoteLookup> remote_;
  std::optional<Scratch> scratch_;
  Record record_;
  uint64_t worker_milliseconds_ = 0;
  uint64_t own_start_ = own_cpu_milliseconds();
  uint64_t children_start_ = children_cpu_milliseconds();
};

}  // namespace

int report(const Error& error) {
  best_effort(write_all(STDERR_FILENO, "wheelmill: " + render(error)));
  return 127;
}

int launch(const LaunchContext& context, Driver driver, const Command& compiler, const Call& call) {
  return Launch(context, driver, compiler, call).run();
}

}  // namespace wheelmill::compile
