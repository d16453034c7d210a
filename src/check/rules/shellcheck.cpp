// shellcheck: runs shellcheck, if it is installed, on the bash and sh scripts.
#include "check/script/linter.hpp"
#include "check/subject.hpp"

namespace wheelmill::check {

void check_shellcheck(Subject& subject) {
  if (subject.options.search_path.empty()) return;
  std::vector<LintedScript> scripts;
  for (const auto& job : subject.jobs) {
    for (const auto& step : job.steps) {
      if (!step.script.is_posix()) continue;
      scripts.push_back(
          {&step.run->script, step.script.dialect == Dialect::sh ? "#!/bin/sh -e" : "#!/bin/bash -e"});
    }
  }
  // The excluded codes would be false alarms: shellcheck cannot see sourced files or the environment
  // variables from `env`, and it treats an expression's placeholder as a constant.
  run_linter(subject,
             {"shellcheck", "--norc", "--format=gcc",
              "--exclude=SC1090,SC1091,SC2153,SC2154,SC2043,SC2050,SC2078,SC2157,SC2170,SC2193,SC2194"},
             scripts,
             "https://www.shellcheck.net/wiki/ explains each code; # shellcheck disable=CODE silences one");
}

}  // namespace wheelmill::check
