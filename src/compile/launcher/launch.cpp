#include "compile/launcher/launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <random>

#include "compile/child.hpp"
#include "compile/launcher/code_digest.hpp"
#include "compile/launcher/phase_run.hpp"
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
    record_.milliseconds =
        own_cpu_milliseconds() - own_start_ + children_cpu_milliseconds() - children_start_;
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
    slot_.reserve_for_light_work(!is_for_gpu() || looks_like_a_probe());
    plan_ =
        TRY(driver_ == Driver::nvcc ? plan_nvcc(compiler_, call_, device_paths) : plan_gcc(compiler_, call_));
    key_ = TRY(make_key(plan_, context_.digest_cache()));
    record_.reads_python = key_.reads_python;

    // Host code and device code must agree on sizes and on kernel names. If the project's paths may affect
    // those, the compile starts again, and device code gets the same paths as host code.
    const auto status = key_.host_path_use == PathUse::as_size ? std::nullopt : TRY(reuse_or_compile());
    if (status) return *status;
    scratch_.reset();
    return run_cached(DevicePaths::like_host);
  }

  // Returns the exit status, or nothing if device code needs the same paths as host code.
  Result<std::optional<int>> reuse_or_compile() {
    if (const auto entry = find_entry()) return TRY(reuse(*entry));
    // The preprocessed text is freed before waiting. Hundreds of launchers may wait, and most of them then
    // get a cache hit.
    const auto claim = context_.claim_key(key_.embeds_paths ? key_.local_digest : key_.digest, slot_,
                                          [&] { key_.passes = {}; });
    if (const auto entry = find_entry()) return TRY(reuse(*entry));
    return compile_and_store();
  }

  std::optional<Entry> find_entry() {
    for (const auto& digest : {key_.local_digest, key_.digest}) {
      entry_key_ = digest;
      if (auto entry = load<Entry>(context_.storage, Section::entries, digest)) return entry;
    }
    return std::nullopt;
  }

  Result<int> reuse(const Entry& entry) {
    record_.outcome = Outcome::reused;
    record_.compile_milliseconds = entry.milliseconds;
    if (verifies_ && !TRY(verify(entry))) return 1;
    TRY(write_file_atomically(plan_.places.output, entry.object));
    TRY(write_dependencies());
    return print_result(replayed(entry, key_.files));
  }

  Result<std::optional<int>> compile_and_store() {
    const auto origin = plan_.phases ? agree_on_origin(plan_, key_, context_.storage) : own_origin();
    const auto compiled = TRY(compile(origin, Reuse::phases));
    if (compiled.needs_host_paths) return std::nullopt;
    // The phases use the text that was preprocessed for the key, so that time counts as part of the compile.
    record_.compile_milliseconds =
        plan_.phases ? children_cpu_milliseconds() - children_start_ + compiled.saved_milliseconds
                     : compiled.cpu_milliseconds;
    if (compiled.result.status != 0) return print_result(compiled.result);

    auto entry = make_entry(read_file(plan_.places.output).value_or(""), compiled.result, key_.files,
                            record_.compile_milliseconds);
    entry.origin = origin;
    entry_key_ = is_tied_to_its_paths(entry.object, key_, plan_) ? key_.local_digest : key_.digest;
    record_.outcome = Outcome::compiled;
    if (compiled.reused_phases > 0) {
      if (verifies_ && !TRY(verify(entry))) return 1;
      record_.reason =
          fmt::format("{} of {} device phases were reused", compiled.reused_phases, compiled.phases);
    }
    if (const auto stored = store_entry(entry); !stored) note_uncached_reason(stored.error().message);
    return print_result(compiled.result);
  }

  Result<CompileResult> compile(const std::string& origin, Reuse reuse) {
    if (!plan_.phases) {
      auto ran = TRY(run_whole_call(plan_.compile, has_short_text(key_)));
      return CompileResult{.result = std::move(ran.captured), .cpu_milliseconds = ran.cpu_milliseconds};
    }
    if (key_.passes.empty()) {
      slot_.reserve_for_light_work(has_short_text(key_));
      auto again = TRY(make_key(plan_, context_.digest_cache()));
      if (again.digest != key_.digest)
        return fail("an input file or __TIME__ changed while the compile was waiting");
      key_ = std::move(again);
    }
    if (!scratch_) scratch_.emplace(TRY(lay_out_phases(plan_, key_)));
    TRY(write_dependencies());
    auto compiled = TRY(run_phases(context_, {plan_, key_, *scratch_, source_, origin, reuse}, slot_));
    record_.peak_bytes = std::max(record_.peak_bytes, compiled.peak_bytes);
    return compiled;
  }

  Result<> store_entry(const Entry& entry) {
    if (entry.object.empty()) return fail("the compiler wrote an empty object");
    if (!key_is_current(key_, plan_, context_.digest_cache()))
      return fail("an input file or __TIME__ changed during the compile");
    if (entry_key_ == key_.local_digest && !plan_.links_by_path)
      add_ingredient(key_.ingredients, Ingredient::place, "the project's directory", plan_.paths.location);
    note_compiled(context_.storage, source_, entry_key_, key_.ingredients);
    if (const auto stored = store(context_.storage, Section::entries, entry_key_, entry); !stored)
      return fail("{}", stored.error().message);
    return {};
  }

  // Compiles again without the cache. If the code differs from the entry's, prints an error and returns
  // false.
  Result<bool> verify(const Entry& entry) {
    const auto& output = plan_.places.output;
    const auto fresh_object = [&]() -> Result<std::string> {
      const auto compiled = TRY(compile(entry.origin, Reuse::nothing));
      if (compiled.result.status == 0) return read_file(output);
      print_result(compiled.result);
      return std::string();
    };
    const auto fresh = TRY(fresh_object());
    if (fresh == entry.object || code_digest(fresh) == code_digest(entry.object)) {
      record_.reason = "verified";
      return true;
    }
    if (!key_is_current(key_, plan_, context_.digest_cache()))
      return fail("an input file changed during verification");
    const bool names_another_path = !plan_.phases && entry.origin != own_origin();
    if (!fresh.empty() && plan_.may_vary &&
        (names_another_path || code_digest(TRY(fresh_object())) != code_digest(fresh))) {
      return fail("the cache hit cannot be verified, because this call gives a different object each time");
    }

    record_.failed_verification = true;
    record_.reason = "the cached object differs from a fresh compile";
    std::ignore = context_.storage.remove(Section::entries, entry_key_);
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
    key_ = {};
    record_.reason.clear();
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

  Result<> write_dependencies() const {
    if (plan_.dependency_file.empty()) return {};
    const auto files = std::span(key_.files).first(key_.dependency_count);
    return write_file(plan_.dependency_file, nvcc_dependencies(call_, files));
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
  Key key_;
  std::string entry_key_;  // Which of the key's two digests the object is stored under.
  std::optional<Scratch> scratch_;
  Record record_;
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
