// untested-wheel: reports a workflow that builds and releases a wheel but never installs or imports it.
#include <algorithm>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

bool sounds_like_test(std::string_view text) {
  const auto lower = replace_all(replace_all(to_lower(text), "latest", ""), "attest", "");
  return contains_any(lower, "test smoke valid verif");
}

bool installs_a_wheel(const Script& script, const ScriptCommand& command) {
  const auto first = pip_install_arguments(command);
  if (!first) return false;
  return command.program() == "xargs" ||
         std::any_of(command.arguments.begin() + static_cast<ptrdiff_t>(*first), command.arguments.end(),
                     [&](const Argument& word) {
                       const auto text = to_lower(script.written(word));
                       if (text.contains("://")) return text.contains("test.pypi");
                       return contains_any(text, "whl dist/ dist\\ wheelhouse") ||
                              is_any_of(text, "dist ./dist") ||
                              (text.contains('$') && text.contains("wheel"));
                     });
}

// Returns true if a command imports a module other than those that scripts use to inspect the environment.
bool imports_a_module(std::string_view text) {
  for (const std::string_view keyword : {"import ", "from "}) {
    for (size_t at = text.find(keyword); at != std::string_view::npos; at = text.find(keyword, at + 1)) {
      const auto module = name_at(text.substr(at + keyword.size()));
      const auto before = trim(text.substr(0, at));
      const bool starts_statement = before.ends_with('"') || before.ends_with('\'') ||
                                    before.ends_with(';') || text.substr(0, at).ends_with('\n');
      if (starts_statement &&
          !is_any_of(module, "torch os sys platform sysconfig re json pathlib glob setuptools packaging"))
        return true;
    }
  }
  return false;
}

bool runs_a_test(const Script& script, const ScriptCommand& command) {
  const auto program = command.program();
  if (pip_install_arguments(command) ||
      is_any_of(program, "echo test git gh twine ls cp mv rm mkdir cd conda mamba curl wget"))
    return false;
  if (program.starts_with("python") && imports_a_module(script.written(command))) return true;
  return std::ranges::any_of(command.arguments, [](const Argument& word) {
    return is_any_of(word.text, "tox nox") || sounds_like_test(word.text);
  });
}

// The position at which a step publishes files, and whether the step mentions wheels.
struct Release {
  Span span;
  bool names_wheels = false;
};

std::optional<Release> release_in(Subject& subject, const StepView& step) {
  if (step.action) {
    if (!is_any_of(action_name(step.action->uses),
                   "actions/upload-release-asset softprops/action-gh-release svenstaro/upload-release-action "
                   "ncipollo/release-action pypa/gh-action-pypi-publish")) {
      return std::nullopt;
    }
    std::string files;
    for (const auto* input : {"asset_path", "files", "file", "artifacts"})
      files += to_lower(step.input(input).text);
    if (files.empty() && !step.uses("pypa/gh-action-pypi-publish")) return std::nullopt;
    return Release{step.action->uses.span, contains_any(files, "whl wheel")};
  }
  for (const auto& command : step.script.commands) {
    const auto text = step.script.written(command);
    const bool is_gh =
        command.program() == "gh" && command.has("release") &&
        (command.has("upload") || (command.has("create") && contains_any(text, "whl dist wheel")));
    if (is_gh || (command.has("twine") && command.has("upload")) ||
        (command.program() == "uv" && command.has("publish"))) {
      return Release{subject.source.locate(step.run->script, command.offset, command.length),
                     contains_any(text, "whl wheel")};
    }
  }
  return std::nullopt;
}

struct WheelUsage {
  bool may_be_tested = false;
  std::vector<Span> releases;

  void read(Subject& subject, const JobView& job) {
    may_be_tested |=
        job.job->call && (sounds_like_test(job.job->call->uses.path) || sounds_like_test(job.job->id));
    bool has_wheel = false;  // A test that runs before the wheel exists can only test the source.
    bool is_reported = false;
    for (const auto& step : job.steps) {
      if (step.action) {
        const auto& uses = step.action->uses;
        has_wheel |= uses.text.contains("download-artifact");
        may_be_tested |= has_wheel && sounds_like_test(uses.path);
      }
      for (const auto& command : step.script.commands) {
        may_be_tested |=
            installs_a_wheel(step.script, command) || (has_wheel && runs_a_test(step.script, command));
        has_wheel |= builds_wheel(command);
      }
      const auto release = is_reported ? std::nullopt : release_in(subject, step);
      is_reported |= release && (release->names_wheels || has_wheel);
      if (release && is_reported) releases.push_back(release->span);
    }
  }
};

}  // namespace

void check_untested_wheel(Subject& subject) {
  const auto& text = subject.outline.loaded.text;
  // cibuildwheel's tests are configured in the project's own files, which this rule cannot see.
  if (subject.outline.action || !subject.is_valid() || !contains_any(text, "release publish twine") ||
      text.contains("cibuildwheel"))
    return;
  const auto builds_one = [](const StepView& step) {
    return std::ranges::any_of(step.script.commands, builds_wheel);
  };
  if (std::ranges::none_of(subject.jobs,
                           [&](const JobView& job) { return std::ranges::any_of(job.steps, builds_one); }))
    return;
  WheelUsage usage;
  for (const auto& job : subject.jobs) usage.read(subject, job);
  if (usage.may_be_tested) return;
  for (const auto& span : usage.releases) {
    subject.warning(
        span,
        fail("the wheel is released, but never installed or imported")
            .help("first run `pip install dist/*.whl`, and import it from outside the source directory"));
  }
}

}  // namespace wheelmill::check
