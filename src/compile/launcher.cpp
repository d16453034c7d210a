#include "compile/launcher.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>

#include "base/files.hpp"
#include "compile/cache.hpp"
#include "compile/child.hpp"
#include "compile/hook/names.h"
#include "compile/key.hpp"
#include "compile/ledger.hpp"
#include "compile/record.hpp"
#include "compile/replay.hpp"
#include "compile/sharing.hpp"
#include "compile/words.hpp"

namespace wheelmill::compile {
namespace {

uint64_t clock_ms() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

int report(const Error& error) {
  best_effort(write_all(STDERR_FILENO, "wheelmill: " + render(error)));
  return 127;
}

void print(std::string_view output, std::string_view error) {
  best_effort(write_all(STDOUT_FILENO, output));
  best_effort(write_all(STDERR_FILENO, error));
}

// One call that compiles source files, from its admission to its record.
class Launch {
 public:
  Launch(Settings settings, CompilerFamily family, Command compiler, Call call)
      : settings_(std::move(settings)),
        memory_(settings_.ledger.empty() ? "" : join_path(settings_.ledger, "digests")),
        family_(family),
        compiler_(std::move(compiler)),
        call_(std::move(call)) {}

  int run() {
    const uint64_t start = clock_ms();
    // The writer of a pipe may be waiting for a CPU itself.
    if (std::ranges::all_of(call_.sources, is_file)) take_cpu();
    auto status = share();
    if (!status) status = compile_unchanged(status.error().message);
    if (!status) status = report(status.error());
    if (*status != 0) record_ = {.outcome = Outcome::failed, .reads_python = record_.reads_python};
    record_.milliseconds = clock_ms() - start - waited_ms_;
    log();
    return *status;
  }

 private:
  // The exit status. An error says why the call must run unchanged instead.
  Result<int> share() {
    if (settings_.objects.empty()) return fail("WHEELMILL_OBJECTS is not set");
    if (!call_.refusal.empty()) return fail("{}", call_.refusal);
    const auto plan = TRY(family_ == family_nvcc ? plan_nvcc(compiler_, call_) : plan_gcc(compiler_, call_));
    const auto key = TRY(make_key(plan, memory_));
    record_.reads_python = key.reads_python;

    auto entry = load_entry(settings_.objects, key.digest);
    if (entry) return reuse(plan, key, *entry);
    const auto flight = take_flight(key);
    entry = load_entry(settings_.objects, key.digest);
    return entry ? reuse(plan, key, *entry) : compile_and_store(plan, key);
  }

  // Without a usable ledger, compiles run unadmitted rather than not at all.
  void take_cpu() {
    if (cpu_) return;
    const uint64_t start = clock_ms();
    if (auto cpu = admit(settings_.ledger, settings_.cpus)) cpu_ = std::move(*cpu);
    waited_ms_ += clock_ms() - start;
  }

  // Waits until nobody else is compiling the key. Without locks, the worst is a compile done twice.
  std::optional<FileLock> take_flight(const Key& key) {
    const auto path = lock_path(settings_.objects, key.digest);
    auto at_once = FileLock::try_take(path);
    if (!at_once) return std::nullopt;
    if (*at_once) return std::move(*at_once);

    cpu_.reset();
    malloc_trim(0);
    const uint64_t start = clock_ms();
    auto lock = FileLock::take(path);
    waited_ms_ += clock_ms() - start;
    return lock ? std::optional(std::move(*lock)) : std::nullopt;
  }

  Result<int> reuse(const Plan& plan, const Key& key, const Entry& entry) {
    TRY(write_file_atomically(plan.places.output, entry.object));
    if (!plan.dependency_file.empty()) {
      const auto files = std::span(key.files).first(key.dependency_count);
      TRY(write_file(plan.dependency_file, nvcc_dependencies(call_, files)));
    }
    StringMap ours;
    for (const auto& [place, theirs] : entry.named_files) {
      if (place < key.files.size()) ours[theirs] = key.files[place].path;
    }
    print(replace_paths(entry.output, ours), replace_paths(entry.error, ours));
    record_.outcome = Outcome::reused;
    record_.compile_milliseconds = entry.milliseconds;
    return 0;
  }

  Result<int> compile_and_store(const Plan& plan, const Key& key) {
    take_cpu();
    const uint64_t start = clock_ms();
    const auto result = TRY(capture_child(plan.compile));
    record_.compile_milliseconds = clock_ms() - start;
    if (result.status == 0) {
      const auto stored = store(plan, key, result);
      record_.outcome = stored ? Outcome::compiled : Outcome::uncached;
      if (!stored) record_.reason = stored.error().message;
    }
    print(result.output, result.error);
    return result.status;
  }

  Result<> store(const Plan& plan, const Key& key, const Captured& result) const {
    const Entry entry{.object = TRY(read_file(plan.places.output)),
                      .output = result.output,
                      .error = result.error,
                      .named_files = files_named_in(result.output + result.error, key.files),
                      .milliseconds = record_.compile_milliseconds};
    if (entry.object.empty()) return fail("the compiler wrote an empty object");
    if (!still_holds(key, plan, memory_)) return fail("its inputs, or __TIME__, changed while it compiled");
    TRY(store_entry(settings_.objects, key.digest, entry));
    if (settings_.max_bytes > 0) best_effort(trim_now_and_then(settings_.objects, settings_.max_bytes));
    return {};
  }

  Result<int> compile_unchanged(const std::string& reason) {
    record_.outcome = Outcome::uncached;
    record_.reason = reason;
    const uint64_t start = clock_ms();
    auto status = run_child(compiler_);
    record_.compile_milliseconds = clock_ms() - start;
    return status;
  }

  void log() const {
    if (settings_.log.empty()) return;
    auto record = record_;
    record.milliseconds /= call_.sources.size();
    record.compile_milliseconds /= call_.sources.size();
    const auto folder = current_folder().value_or("/");
    std::string lines;
    for (const auto& source : call_.sources) {
      const auto path = normal_path(join_path(folder, source));
      const auto project = find_project({.folder = folder, .source = source}).root;
      record.source =
          project != "/" && path.starts_with(project + "/") ? path.substr(project.size() + 1) : path;
      lines += format_record(record);
    }
    best_effort(append_to_file(settings_.log, lines));
  }

  Settings settings_;
  std::string memory_;
  CompilerFamily family_;
  Command compiler_;
  Call call_;
  std::optional<FileLock> cpu_;
  Record record_;
  uint64_t waited_ms_ = 0;
};

std::string first_bytes(const std::string& path) {
  std::array<char, 4> bytes{};
  const auto file = open_file(path, O_RDONLY);
  return {bytes.data(), file ? read_some(file->get(), bytes).value_or(0) : 0};
}

// Which compiler the program is. None for a script or another cache: those end up calling the real compiler,
// and that call is the one to share and count.
CompilerFamily identify(const std::string& program) {
  const auto real = real_path(program).value_or(program);
  const auto by_target = compiler_family(real.c_str());
  const auto family = by_target != family_none ? by_target : compiler_family(program.c_str());
  const bool is_wrapper =
      first_bytes(real) != "\177ELF" || is_one_of(file_name(real), "ccache sccache distcc icecc buildcache");
  return is_wrapper && family != family_hipcc ? family_none : family;
}

Call parse_call(CompilerFamily family, const Strings& words) {
  const auto parse = family == family_nvcc ? parse_nvcc_call : parse_gcc_call;
  auto call = parse(words);
  // A response file is never cached, but the sources in it are still admitted and counted.
  Strings expanded;
  for (const auto& word : words) {
    if (!word.starts_with('@') || !is_file(word.substr(1))) continue;
    append(expanded,
           shell_words(replace_all(read_file(word.substr(1)).value_or(""), "\n", " ")).value_or(Strings{}));
  }
  if (!expanded.empty()) {
    append(expanded, words);
    call = parse(expanded);
  }
  if (family == family_hipcc) call.refusal = "hipcc is not cached";
  return call;
}

}  // namespace

int launcher_main(const Strings& arguments) {
  if (arguments.size() < 2) return report(fail("expected a compiler's file and its command line").error());
  const auto& file = arguments[0];
  Command compiler{.arguments = {arguments.begin() + 1, arguments.end()},
                   .environment = current_environment(),
                   .program = file.contains('/') ? file : "./" + file};

  const auto family = identify(compiler.program);
  if (family == family_none) {
    const auto error = replace_process(compiler);
    if (errno != ENOEXEC) return report(error);
    // As execvp does with a script that lacks "#!".
    compiler.arguments[0] = std::exchange(compiler.program, "/bin/sh");
    compiler.arguments.insert(compiler.arguments.begin(), "sh");
    return report(replace_process(compiler));
  }

  // The compilers that this one starts are part of its work: they are neither counted nor admitted again.
  auto settings = read_settings(*compiler.environment);
  compiler.environment->erase("WHEELMILL_LAUNCHER");
  auto call = parse_call(family, {arguments.begin() + 2, arguments.end()});
  if (call.sources.empty()) return report(replace_process(compiler));

  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, a child's status would be lost.
  return Launch(std::move(settings), family, std::move(compiler), std::move(call)).run();
}

}  // namespace wheelmill::compile
