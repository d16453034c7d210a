// `wheelmill check`: finds mistakes in workflows and actions without running anything.
#include <sched.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "app/config/check_settings.hpp"
#include "app/config/project_settings.hpp"
#include "app/prepare/workflow_file.hpp"
#include "base/files.hpp"
#include "base/optional_file.hpp"
#include "base/process.hpp"
#include "base/suggestions.hpp"
#include "check/check.hpp"
#include "check/output/fix.hpp"
#include "check/output/formats.hpp"
#include "check/rules.hpp"
#include "cli/options/check_targets.hpp"
#include "cli/options/command.hpp"
#include "cli/terminal/output.hpp"

namespace wheelmill::cli {
namespace {

struct CheckArguments {
  Strings paths;
  std::string format = "text";
  bool json = false;
  bool fix = false;
  Strings ignored;
  std::string facts;
};

struct CheckedRepository {
  explicit CheckedRepository(const std::string& root) : files(root) {}
  check::Repository files;
  app::CheckSettings settings;
};

// A file outside any repository uses the settings of the current directory's repository.
Result<app::CheckSettings> settings_for(const CheckArguments& arguments, std::string root,
                                        const app::Settings& user, const std::string& here) {
  if (root.empty()) root = app::root_around(here);
  if (root.empty()) root = here;
  const auto file = join_path(root, run::project_settings_file);
  const auto text = TRY(optional_file_exists(file)) ? TRY(check::read_source(file)) : "";
  auto settings = [&]() -> Result<app::CheckSettings> {
    run::Replacements unused;
    TRY(app::read_replacements(text, unused));
    return app::read_check_settings(text, root, user);
  }();
  if (!settings) {
    auto& error = settings.error();
    if (error.file == run::project_settings_file && root != here) error.file = file;
    return settings;
  }
  if (!arguments.facts.empty()) TRY(settings->replace_facts(arguments.facts));
  auto& options = settings->options;
  options.ignored.insert(options.ignored.end(), arguments.ignored.begin(), arguments.ignored.end());
  options.search_path = environment_value("PATH");
  return settings;
}

check::FileReport check_bytes(const CheckTarget& target, std::string_view bytes, check::Repository& files,
                              const check::Options& options) {
  if (!check::is_action_file(target.path)) return check::check_workflow(target.name, bytes, files, options);
  return check::check_action(target.name, bytes, parent_path(target.path), files, options);
}

// Returns the file's new bytes.
Result<std::string> fix_file(const CheckTarget& target, std::string bytes, check::Repository& files,
                             check::Options options) {
  options.search_path.clear();
  const auto before = check_bytes(target, bytes, files, options).findings;
  auto fixed = check::apply_fixes(bytes, before);
  if (fixed == bytes) return bytes;
  const auto rejections = [](const std::vector<check::Finding>& findings) {
    return std::ranges::count_if(
        findings, [](const auto& finding) { return finding.is_from_reader && finding.fix.empty(); });
  };
  if (rejections(check_bytes(target, fixed, files, options).findings) > rejections(before)) {
    print_to_stderr(
        fmt::format("{}: not fixed, because the fixes would make the file invalid\n", target.name));
    return bytes;
  }
  // If the path is a symbolic link, write to its target and keep the link.
  const auto path = TRY(real_path(target.path));
  const auto info = file_info(path);
  if (!info || info->kind != FileKind::file)
    return fail("cannot fix {}: it is not a regular file", target.name);
  TRY(write_file_atomically(path, fixed, info->mode));
  ::chmod(path.c_str(), info->mode);  // The umask may have cleared some permission bits.
  const auto count = std::ranges::count_if(before, [](const auto& finding) { return !finding.fix.empty(); });
  print_to_stderr(fmt::format("{}: fixed {}\n", target.name, count_of(count, "finding")));
  return fixed;
}

Result<check::FileReport> check_target(const CheckTarget& target, CheckedRepository& repository, bool fix) {
  const auto relative = target.root.empty() ? target.name : target.path.substr(target.root.size() + 1);
  const auto options = repository.settings.options_for(relative);
  auto bytes = TRY(check::read_source(target.path));
  if (fix) bytes = TRY(fix_file(target, std::move(bytes), repository.files, options));
  return check_bytes(target, bytes, repository.files, options);
}

void for_each_in_parallel(size_t count, const std::function<void(size_t)>& work) {
  cpu_set_t cpus;
  const size_t cores = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
  std::atomic<size_t> next = 0;
  const auto work_until_done = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(cores, count)) helpers.emplace_back(work_until_done);
  work_until_done();
}

Result<std::vector<check::FileReport>> check_all(const CheckArguments& arguments) {
  const auto here = TRY(current_directory());
  const auto targets = TRY(find_check_targets(arguments.paths, here));
  // A pre-commit hook may run without a home directory. There are then no user settings.
  const bool has_home = !(environment_value("HOME") + environment_value("WHEELMILL_HOME")).empty();
  const auto user = has_home ? TRY(app::read_settings()) : app::Settings();
  std::map<std::string, CheckedRepository> repositories;
  for (const auto& target : targets) {
    const auto [entry, is_new] = repositories.try_emplace(target.root, target.root);
    if (is_new) entry->second.settings = TRY(settings_for(arguments, target.root, user, here));
  }
  std::vector<Result<check::FileReport>> results(targets.size());
  for_each_in_parallel(targets.size(), [&](size_t i) {
    results[i] = check_target(targets[i], repositories.at(targets[i].root), arguments.fix);
  });
  std::vector<check::FileReport> reports;
  reports.reserve(results.size());
  for (auto& result : results) reports.push_back(TRY(std::move(result)));
  return reports;
}

std::string format_reports(const std::vector<check::FileReport>& reports, std::string_view format) {
  if (format == "json") return check::format_json(reports);
  if (format == "sarif") return check::format_sarif(reports);
  if (format == "github") return check::format_github(reports);
  std::string text;
  for (const auto& report : reports) text += check::format_text(report);
  return text + check::format_summary(reports);
}

Strings check_formats() { return {"text", "json", "sarif", "github"}; }

Result<int> run_check(const CheckArguments& arguments) {
  if (const auto formats = check_formats(); std::ranges::count(formats, arguments.format) == 0) {
    return fail("there is no format {}", quote(arguments.format))
        .help("{}", offer_choices(arguments.format, formats, "formats"));
  }
  for (const auto& id : arguments.ignored) TRY(check::check_rule_id(id));
  const auto reports = TRY(check_all(arguments));
  TRY(print(format_reports(reports, arguments.json ? "json" : arguments.format)));
  const auto has_error = [](const check::FileReport& report) {
    return std::ranges::count(report.findings, check::Severity::error, &check::Finding::severity) > 0;
  };
  return std::ranges::any_of(reports, has_error) ? exit_failure : exit_success;
}

}  // namespace

Command check_command() {
  const auto arguments = std::make_shared<CheckArguments>();
  return {
      .name = "check",
      .description = "Find mistakes in workflows and actions without running them",
      .options =
          {
              {"paths", "PATH...", "Workflows, actions or directories; by default, this repository",
               &arguments->paths},
              {"--format", "FORMAT", "text (the default), json, sarif or github", &arguments->format, false,
               check_formats()},
              {"--json", "", "The same as --format json", &arguments->json},
              {"--fix", "", "Apply the fixes that are safe", &arguments->fix},
              {"--ignore", "RULE", "Disable a rule, such as shellcheck", &arguments->ignored},
              {"--facts", "DIRECTORY", "Read the version tables torch.csv and cuda.csv from this directory",
               &arguments->facts},
          },
      .examples = {{"Check this repository's workflows and actions", ""},
                   {"Check one file, and apply the safe fixes", ".github/workflows/wheels.yml --fix"}},
      .run = [arguments] { return run_check(*arguments); },
  };
}

}  // namespace wheelmill::cli
