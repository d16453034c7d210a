#include "compile/intercept/intercepted_compile.hpp"

#include <algorithm>
#include <random>

#include "compile/hasher.hpp"
#include "compile/intercept/verdict.hpp"
#include "compile/plan/phases.hpp"
#include "compile/remote/remote_claim.hpp"

namespace wheelmill::compile {
namespace {

// The host compiler's memory cannot be measured apart from nvcc's other work. It takes 0.5 GB for a kernel of
// flash-attention on Linux, and about 1.5 GB for a file that includes all of torch.
constexpr Demand host_demand{.bytes = gigabyte * 3 / 2};

std::string reuse_is_off(const ToolRun& run) {
  return fmt::format("reuse is off for this {}, because a cached result differed from a fresh compile",
                     run.task().tool());
}

}  // namespace

InterceptedCompile::InterceptedCompile(const LaunchContext& context, std::string source,
                                       const std::string& workspace)
    : context_(context),
      source_path_(std::move(source)),
      status_(context.settings.log),
      host_slot_(context.settings, status_) {
  const auto root = real_path(workspace).value_or(workspace) + "/";
  const bool is_inside = !workspace.empty() && to_lower(source_path_).starts_with(to_lower(root));
  record_.source = source_path_.substr(is_inside ? root.size() : 0);
  host_slot_.reserve(host_demand);
}

Captured InterceptedCompile::run_tool(Command command) {
  std::unique_lock lock(host_mutex_);
  // The first tool counts as the compile's working thread.
  if (running_tools_++ > 0) status_.add_working_threads(1);
  CpuSlot slot = host_slot_.hand_over();
  lock.unlock();

  use_shared_origin(command, slot);
  slot.reserve_for_light_work(false);
  Result<Captured> result;
  if (to_lower(file_name(command.arguments.front())).starts_with("cudafe")) {
    result = run_front_end(std::move(command), slot);
  } else {
    const auto run = ToolRun::recognise(command, context_.settings.digest_cache());
    if (!run) note_uncached(run.error().message);
    result = run ? run_cached(*run, slot) : run_uncached(phase_task(command), slot);
  }

  // The mutex may be held by a thread that is waiting for a CPU.
  slot.release();
  lock.lock();
  if (--running_tools_ > 0) status_.add_working_threads(-1);
  if (running_tools_ == 0) host_slot_.reserve(host_demand);
  return result ? *std::move(result) : Captured{.status = 1, .error = render(result.error())};
}

// The tools hash the source's path into symbol names, so jobs share code only if they all use one path. The
// first job that compiles these bytes chooses its own. Relocatable code is linked by those names, and keeps
// its path.
void InterceptedCompile::use_shared_origin(Command& command, CpuSlot& slot) {
  auto& words = command.arguments;
  const auto option = std::ranges::find(words, "--orig_src_path_name");
  if (words.end() - option < 2 || std::ranges::count(words, "--device-c") > 0) return;
  std::unique_lock lock(origin_mutex_, std::try_to_lock);
  if (!lock) slot.wait(WaitReason::same_compile, [&] { lock.lock(); });
  // Another job may evict or replace the note, but all tools of this compile need the same path.
  if (origin_.empty()) origin_ = agree_on_origin(option[1], slot);
  option[1] = origin_;
}

std::string InterceptedCompile::agree_on_origin(const std::string& own, CpuSlot& slot) {
  const auto contents = hash::hash_file(source_path_);
  if (!contents) return own;
  const auto note = Hasher().add_all({"Windows origin 1", to_lower(record_.source), *contents}).digest();
  if (context_.scoped_storage == nullptr || load<std::string>(context_.storage, Section::notes, note))
    return agree_on_note(context_.storage, note, own);
  RemoteClaim remote(context_, slot,
                     {.key = note, .source = record_.source, .is_costly = true, .is_for_any_checkout = true});
  const bool is_known = remote.import_or_claim();
  auto origin = agree_on_note(context_.storage, note, own);
  if (!is_known) remote.upload({{Section::notes, note}});
  return origin;
}

Result<TaskResult> InterceptedCompile::execute(Task task, CpuSlot& slot) {
  task.source = record_.source;
  auto ran = TRY(context_.executor.run(task, slot));
  const std::lock_guard lock(record_mutex_);
  record_.milliseconds += ran.cpu_milliseconds;
  record_.compile_milliseconds += ran.cpu_milliseconds;
  record_.peak_bytes = std::max(record_.peak_bytes, ran.peak_bytes);
  return ran;
}

Result<Captured> InterceptedCompile::run_uncached(Task task, CpuSlot& slot) {
  return TRY(execute(std::move(task), slot)).captured;
}

// A file that defines no external name gets a new module id each time, and so would never be a cache hit.
// cudafe++ then runs again, with an id that depends on its input. Relocatable code is linked by its id, and
// keeps it.
Result<Captured> InterceptedCompile::run_front_end(Command command, CpuSlot& slot) {
  auto& words = command.arguments;
  auto result = TRY(run_uncached(phase_task(command), slot));
  const auto path = option_value(command, "--module_id_file_name");
  const auto id = read_file(path).value_or("");
  if (result.status != 0 || seeded_module_id(id, "") == id || std::ranges::count(words, "--device-c") > 0 ||
      std::erase(words, "--gen_module_id_file") == 0)
    return result;
  const auto seed = read_marked_text(TRY(read_file(words.back()))).digest.substr(0, 8);
  TRY(write_file(path, seeded_module_id(id, seed)));
  return run_uncached(phase_task(command), slot);
}

Result<Captured> InterceptedCompile::run_cached(const ToolRun& run, CpuSlot& slot) {
  {
    const std::lock_guard lock(record_mutex_);
    ++phases_;
  }
  if (!Verdict(context_, run.toolchain()).allows_reuse()) {
    note_uncached(reuse_is_off(run));
    return run_uncached(run.task(), slot);
  }
  for (const auto& key : {run.shared_key(), run.key_with_paths()}) {
    if (auto result = TRY(run_by_key(run, key, slot))) return *std::move(result);
  }
  return fail("a cached phase has an invalid format");
}

// Returns nothing if the key has a result that contains another job's path.
Result<std::optional<Captured>> InterceptedCompile::run_by_key(const ToolRun& run, const std::string& key,
                                                               CpuSlot& slot) {
  auto claim = context_.claim_key(key, slot);
  auto entry = load<Entry>(context_.storage, Section::phases, key);
  std::optional<RemoteClaim> remote;
  if (!entry && context_.scoped_storage != nullptr) {
    remote.emplace(context_, slot, FetchBundle{.key = key, .source = record_.source, .is_costly = true});
    if (remote->import_or_claim()) entry = load<Entry>(context_.storage, Section::phases, key);
    const std::lock_guard lock(record_mutex_);
    record_.is_remote_hit |= entry.has_value();
  }
  if (entry) {
    claim.reset();
    if (!run.fits(*entry)) return std::nullopt;
    const auto discard = [&] {
      std::ignore = context_.storage.remove(Section::phases, key);
      if (remote) remote->discard();
    };
    return TRY(reuse(run, *entry, discard, slot));
  }

  auto ran = TRY(execute(run.task(), slot));
  if (ran.captured.status != 0) return ran.captured;
  const auto made = run.collect(ran.captured, ran.cpu_milliseconds);
  if (!made) {
    note_uncached(made.error().message);
  } else if (const auto stored = store(context_.storage, Section::phases, key, *made); !stored) {
    note_uncached(stored.error().message);
  } else if (remote) {
    remote->upload({{Section::phases, key}});
  }
  return ran.captured;
}

Result<Captured> InterceptedCompile::reuse(const ToolRun& run, const Entry& entry,
                                           const std::function<void()>& discard, CpuSlot& slot) {
  // The verdict is read with a CPU in hand, so that no more hits are checked at once than there are CPUs.
  slot.reserve_for_light_work(false);
  const Verdict verdict(context_, run.toolchain());
  const bool has_same_paths = run.has_same_paths(entry);
  const bool is_sampled =
      std::cmp_less(std::random_device()() % 100, context_.settings.options.verify_percent);
  if (!is_sampled && verdict.allows_reuse() && !verdict.needs_check(has_same_paths)) {
    auto messages = TRY(run.restore(entry));
    const std::lock_guard lock(record_mutex_);
    ++reused_phases_;
    record_.compile_milliseconds += entry.milliseconds;
    return messages;
  }

  // The build keeps the fresh files, whatever the comparison says.
  auto fresh = TRY(run_uncached(run.task(), slot));
  const auto made = fresh.status == 0 ? run.collect(fresh, 0) : fail("the tool failed");
  if (!made) return fresh;
  if (made->object == entry.object) {
    if (verdict.needs_check(has_same_paths)) verdict.note_match(has_same_paths);
    const std::lock_guard lock(record_mutex_);
    ++verified_phases_;
    return fresh;
  }
  verdict.note_difference();
  discard();
  note_uncached(reuse_is_off(run));
  fresh.error +=
      fmt::format("wheelmill: warning: {}, for {}; please report it\n", reuse_is_off(run), record_.source);
  const std::lock_guard lock(record_mutex_);
  record_.failed_verification |= is_sampled;
  return fresh;
}

void InterceptedCompile::note_uncached(const std::string& reason) {
  const std::lock_guard lock(record_mutex_);
  if (uncached_reason_.empty()) uncached_reason_ = reason;
}

void InterceptedCompile::note_unchanged_run(const std::string& reason) {
  uncached_reason_ = reason;
  host_slot_.reserve({.bytes = 4 * gigabyte});
}

int InterceptedCompile::finish(int status) {
  if (phases_ == 0) note_uncached("nvcc ran no cicc or ptxas that wheelmill could see");
  record_.outcome = status != 0                 ? Outcome::failed
                    : !uncached_reason_.empty() ? Outcome::uncached
                    : reused_phases_ == phases_ ? Outcome::reused
                                                : Outcome::compiled;
  if (record_.outcome == Outcome::uncached) record_.reason = uncached_reason_;
  if (record_.outcome == Outcome::compiled && verified_phases_ > 0) {
    record_.reason =
        "a cached phase was compiled again and matched; this is done for the first hits of each tool on "
        "Windows";
  } else if (record_.outcome == Outcome::compiled && reused_phases_ > 0) {
    record_.reason = fmt::format("{} of {} device phases were reused", reused_phases_, phases_);
  }
  if (!context_.settings.log.empty()) append_records(context_.settings.log, format_record(record_));
  return status == 0 && record_.failed_verification ? 1 : status;
}

}  // namespace wheelmill::compile
