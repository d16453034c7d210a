#include "actions/artifacts/cached_paths.hpp"

#include "actions/artifacts/windows_archive.hpp"
#include "base/files.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::actions {
namespace {

// How the step's paths are packed.
struct Packing {
  Strings patterns;
  std::string compression;  // The tar option that selects the compression.
  std::string version;
};

Strings input_lines(const Step& step, std::string_view name) {
  const auto text = step.input(name);
  Strings lines;
  for (const auto line : split_lines(text)) {
    const auto item =
        line.starts_with('!') ? "!" + std::string(trim(line.substr(1))) : std::string(trim(line));
    if (!item.empty()) lines.push_back(item);
  }
  return lines;
}

// The real actions treat every value other than "true" as false.
bool input_is_true(const Step& step, std::string_view name) {
  return equal_ignoring_case(step.input(name), "true");
}

Result<Packing> choose_packing(Step& step) {
  const auto patterns = input_lines(step, "path");
  if (patterns.empty()) return fail("the input \"path\" is required");
  // The real actions cannot read this archive, so it gets a version of its own.
  if (step.place().is_windows())
    return Packing{patterns, "", hash::Sha256().add(join(patterns, "|")).add("|wheelmill-windows").hex()};
  const bool zstd = step.run({"zstd", "--version"}).has_value();
  const auto described = fmt::format("{}|{}|1.0", join(patterns, "|"), zstd ? "zstd-without-long" : "gzip");
  return Packing{patterns, zstd ? "--use-compress-program=zstd -T0" : "--gzip",
                 hash::Sha256().add(described).hex()};
}

std::string relative_to(std::string directory, const std::string& path) {
  std::string up;
  for (; !is_within(path, directory); directory = parent_path(directory)) up += "../";
  return normal_path(up + "." + (directory == "/" ? path : path.substr(directory.size())));
}

// A temporary directory in the job. The destructor empties it.
struct JobScratch {
  Step& step;
  std::string name = random_name();
  std::string directory = join_path(step.place().temp, name);

  ~JobScratch() { best_effort(step.job().make_directory({directory, true})); }
};

// tar runs inside the job, so an archive cannot write anywhere that the job itself could not.
Result<> unpack_cache(Step& step, const Packing& packing, const store::Cache& cache) {
  if (step.place().is_windows()) return unpack_windows_files(step, cache.archive);
  const JobScratch scratch{step};
  const auto archive = scratch.directory + "/archive";
  TRY(step.job().send_file(cache.archive, archive, step.stop()));
  TRY(step.run({"tar", "--extract", "--absolute-names", packing.compression, "--file", archive}));
  return {};
}

Result<> pack_cache(Step& step, const Packing& packing, const Strings& paths, const std::string& local) {
  if (step.place().is_windows()) return pack_windows_files(step, packing.patterns, local);
  const JobScratch scratch{step};
  const auto archive = scratch.directory + "/archive";
  const auto list = scratch.directory + "/list";
  std::string names;
  for (const auto& path : paths) names += relative_to(step.place().workspace, path) + '\0';
  TRY(step.job().write_file(list, names));
  TRY(step.run({"tar", "--create", "--posix", "--absolute-names", packing.compression, "--file", archive,
                "--exclude", scratch.name, "--null", "--files-from", list}));
  return step.job().fetch_file(archive, local, step.stop());
}

Result<std::string> try_restore(Step& step, const Packing& packing, const Strings& keys) {
  if (!store::may_restore(step.cache_mode())) {
    step.log(fmt::format("Not restoring, since the job's cache-mode is \"{}\"", step.cache_mode()));
    return "";
  }
  const auto cache = TRY(step.services().caches.find(keys, packing.version));
  if (!cache) {
    step.log(fmt::format("No cache matches {}", join(keys, ", ")));
    return "";
  }
  const bool lookup_only = input_is_true(step, "lookup-only");
  if (!lookup_only) TRY(unpack_cache(step, packing, *cache));
  step.log(fmt::format("{} the cache \"{}\" ({})", lookup_only ? "Found" : "Restored", cache->key,
                       format_size(cache->size)));
  return cache->key;
}

Result<bool> try_save(Step& step, const std::string& key) {
  auto& caches = step.services().caches;
  TRY(store::check_cache_keys({key}));
  const auto packing = TRY(choose_packing(step));
  if (!store::may_save(step.cache_mode())) {
    step.log(fmt::format("Not saving, since the job's cache-mode is \"{}\"", step.cache_mode()));
    return false;
  }
  const auto paths = TRY(step.job().find_paths(
      {step.place().from_workflow(join(packing.patterns, "\n")), step.place().workspace, step.home()}));
  if (paths.empty()) return fail("nothing matches {}", join(packing.patterns, ", "));

  if (!caches.holds(key, packing.version)) {
    const auto staged = TRY(caches.stage());
    const auto archive = staged.path() + "/archive";
    TRY(pack_cache(step, packing, paths, archive));
    const auto size = file_info(archive).value_or(FileInfo{}).size;
    if (TRY(caches.add(key, packing.version, archive))) {
      step.log(fmt::format("Saved the cache \"{}\" ({})", key, format_size(size)));
      return true;
    }
  }
  step.log(fmt::format("Not saving, since the cache \"{}\" exists already", key));
  return false;
}

template <class T>
Result<T> warn_instead(Step& step, std::string_view action, Result<T> result) {
  if (result || step.stop().stop_requested()) return result;
  step.warn(fmt::format("cannot {} the cache: {}", action, result.error().message));
  return T{};
}

}  // namespace

Result<std::string> restore_cached_paths(Step& step) {
  const auto key = step.input("key");
  if (key.empty()) return fail("the input \"key\" is required");
  auto keys = input_lines(step, "restore-keys");
  keys.insert(keys.begin(), key);
  TRY(store::check_cache_keys(keys));
  const auto packing = TRY(choose_packing(step));

  auto matched = TRY(warn_instead(step, "restore", try_restore(step, packing, keys)));
  // After a cache miss the real actions leave `cache-hit` unset, and workflows rely on that.
  if (!matched.empty()) step.set_output("cache-hit", matched == key ? "true" : "false");
  if (matched.empty() && input_is_true(step, "fail-on-cache-miss")) {
    return fail("no cache was restored for the key \"{}\", and `fail-on-cache-miss` is set", key);
  }
  return matched;
}

Result<bool> save_cached_paths(Step& step, const std::string& key) {
  return warn_instead(step, "save", try_save(step, key));
}

}  // namespace wheelmill::actions
