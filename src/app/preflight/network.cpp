#include <algorithm>
#include <set>

#include "agent/outer/cache_directory.hpp"
#include "app/preflight/cell_checks.hpp"
#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/suggestions.hpp"
#include "store/source/git.hpp"

namespace wheelmill::app {
namespace {

using check::CellCommand;
using check::CellStep;
using check::is_any_of;

// Returns the host of the first web address in the word. It is empty if there is none, or if it is this
// machine.
std::string host_in(std::string_view word) {
  const size_t scheme = std::min(word.find("http://"), word.find("https://"));
  if (scheme == std::string_view::npos) return {};
  auto host = word.substr(word.find("//", scheme) + 2);
  host = host.substr(0, host.find_first_of("/?# "));
  host.remove_prefix(host.rfind('@') + 1);
  host = host.substr(0, host.find(':'));
  if (is_any_of(host, "localhost 127.0.0.1")) return {};
  return check::is_known(host) ? to_lower(host) : "a host that is not known yet";
}

std::string setting_of(const CellStep& step, const char* name) {
  return value_or(step.environment, name, environment_value(name));
}

// pip then ignores every index, even one that its command line names.
bool ignores_indexes(const CellCommand& command, const CellStep& step) {
  const bool is_pip = command.program != "uv" && (command.program.starts_with("pip") || command.has("pip"));
  return command.has("--no-index") ||
         (is_pip && is_any_of(to_lower(setting_of(step, "PIP_NO_INDEX")), "1 true yes on"));
}

bool has_local_index(const CellCommand& command, const CellStep& step) {
  const auto index = setting_of(step, command.program == "uv" ? "UV_DEFAULT_INDEX" : "PIP_INDEX_URL");
  return ignores_indexes(command, step) || index.starts_with("file:") || index.starts_with('/');
}

// Returns the package index that the command uses without naming it, or an empty string.
std::string implied_source(const CellCommand& command, const CellStep& step) {
  if (is_any_of(command.program, "apt apt-get yum dnf apk") && (command.installs() || command.has("update")))
    return "the system's package repositories";
  if (!command.installs()) return {};
  if (is_any_of(command.program, "conda mamba micromamba"))
    return command.has("--offline") ? "" : "conda's channels";
  if (command.program == "npm") return "npm's registry";
  if (!command.program.starts_with("pip") && !command.has("pip")) return {};
  const bool names_index = std::ranges::any_of(command.words, [](const std::string& word) {
    return word == "-i" || word.starts_with("--index-url") || word.starts_with("--default-index");
  });
  return names_index || command.has("--no-deps") || has_local_index(command, step)
             ? ""
             : "the Python package index";
}

bool downloads_named_addresses(const CellCommand& command) {
  if (command.program == "git")
    return command.has("clone") || command.has("fetch") || command.has("ls-remote");
  return command.installs() || command.has("download") ||
         is_any_of(command.program, "curl wget aria2c invoke-webrequest invoke-restmethod");
}

void check_downloads(ExaminedCell& cell, const CellStep& step, bool is_after_build) {
  std::set<std::string> sources;
  bool is_certain = false;
  for (const auto& command : step.commands) {
    // An installer may find that its packages are already there.
    sources.insert(implied_source(command, step));
    if (!downloads_named_addresses(command)) continue;
    for (size_t i = 1; i < command.words.size(); ++i) {
      const bool is_index = command.words[i - 1] == "-i" || command.words[i - 1].ends_with("index-url") ||
                            command.words[i].contains("index-url=");
      const auto host = is_index && ignores_indexes(command, step) ? "" : host_in(command.words[i]);
      is_certain |= command.is_certain && !host.empty();
      sources.insert(host);
    }
  }
  sources.erase("");
  if (sources.empty()) return;
  // A step that only installs packages after the build is usually the wheel's test.
  auto skip =
      is_after_build && !is_certain ? "" : cell.lines_to_skip(step, "it downloads, and the run is offline");
  if (!skip.empty())
    skip += "# If the job needs this download, replace `skip` by a `run` that uses local files.\n";
  cell.add("network", is_certain, step,
           fail("{} downloads from {}", describe(step), join({sources.begin(), sources.end()}, " and "))
               .help("run without --offline, or replace the step in wheelmill.toml; pip can also use local "
                     "wheels, "
                     "with --env PIP_NO_INDEX=1 --env PIP_FIND_LINKS=DIRECTORY --mount DIRECTORY"))
      .replacement = skip;
}

bool has_local_copy(const Preparation& prepared, const std::string& repository) {
  return prepared.mirrors.contains(to_lower(repository)) ||
         equal_ignoring_case(repository, prepared.source.repository);
}

void check_action_download(ExaminedCell& cell, const CellStep& step) {
  const auto& uses = step.action->uses;
  if (uses.kind != workflow::UsesKind::repository || cell.builtin_of(step) != nullptr) return;
  const auto cached =
      fmt::format("{}/{}@{}.tar", agent::CacheDirectory{cell.prepared.settings.cache_directory}.actions(),
                  to_percent_encoded(to_lower(uses.repository)), to_percent_encoded(uses.ref));
  if (has_local_copy(cell.prepared, uses.repository) || is_file(cached)) return;
  // Later steps need what a setup action installs, and may read the outputs of a step that has an id.
  const bool is_needed =
      !step.job_step->id_is_generated || check::contains_any(to_lower(uses.text), "setup install toolkit");
  cell.add("network", true, step,
           fail("the action {} is not built in, and has not been downloaded", uses.text)
               .help("run once without --offline, pass {}, or replace the step in wheelmill.toml",
                     flag_with_value("--mirror", uses.repository + "=DIRECTORY")))
      .replacement = is_needed ? "" : cell.lines_to_skip(step, "its action cannot be downloaded offline");
}

// Returns the repositories of the submodules that the working tree has not checked out.
Strings absent_submodules(const std::string& directory) {
  Strings repositories;
  const auto text = read_file(directory + "/.gitmodules").value_or("");
  for (const auto section : split(text, '[')) {
    StringMap settings;
    for (const auto line : split_lines(section)) {
      if (const size_t equals = line.find('='); equals != std::string_view::npos)
        settings.emplace(trim(line.substr(0, equals)), trim(line.substr(equals + 1)));
    }
    const auto path = join_path(directory, value_or(settings, "path"));
    if (settings.contains("path") && is_directory(path) && !link_info(path + "/.git"))
      repositories.push_back(store::repository_of_url(value_or(settings, "url")));
  }
  return repositories;
}

void check_checkout(ExaminedCell& cell, const CellStep& step) {
  const auto& source = cell.prepared.source;
  const auto repository = value_or(step.inputs, "repository");
  const bool is_own = repository.empty() || equal_ignoring_case(repository, source.repository);
  const bool wants_submodules = is_any_of(to_lower(value_or(step.inputs, "submodules")), "true recursive");
  Strings missing;
  if (!is_own) missing = {repository};
  if (is_own && wants_submodules) missing = absent_submodules(source.directory);
  std::erase_if(missing, [&](const std::string& name) {
    return name.empty() || !check::is_known(name) || has_local_copy(cell.prepared, name);
  });
  if (missing.empty()) return;
  cell.add("network", true, step,
           is_own ? fail("{} fetches submodules from {}", describe(step), list_of(missing))
                        .help("run `git submodule update --init --recursive`, or pass --mirror "
                              "OWNER/NAME=DIRECTORY for each")
                  : fail("{} fetches {}", describe(step), repository)
                        .help("pass {}", flag_with_value("--mirror", repository + "=DIRECTORY")));
}

std::optional<Failure> find_image_download(const ExaminedCell& cell, const std::string& image) {
  const auto& policy = cell.prepared.options.containers;
  const bool is_known = check::is_known(image);
  if (is_known ? policy.image_for(image) != image : !policy.images.empty()) return std::nullopt;
  return fail("{} cannot be pulled, if this machine does not have it",
              is_known ? "the image " + image : "an image whose name is not known yet")
      .help("pull the image first, or use another with --image IMAGE=OTHER");
}

void check_images(ExaminedCell& cell) {
  if (const auto& container = cell.job.job().container; container && !cell.container.empty()) {
    if (auto failure = find_image_download(cell, cell.container))
      cell.add("network", false, container.span, *std::move(failure));
  }
  if (cell.os != "Linux") return;
  for (const auto& step : cell.steps) {
    for (const auto& image : images_of(step)) {
      if (auto failure = find_image_download(cell, image))
        cell.add("network", false, step, *std::move(failure));
    }
  }
}

}  // namespace

void check_network(ExaminedCell& cell) {
  if (!cell.prepared.options.job_spec.offline) return;
  check_images(cell);
  bool is_after_build = false;
  for (const auto& step : cell.steps) {
    check_downloads(cell, step, is_after_build);
    is_after_build |= step.builds();
    if (step.action != nullptr) check_action_download(cell, step);
    if (cell.uses_builtin(step, "actions/checkout")) check_checkout(cell, step);
  }
}

}  // namespace wheelmill::app
