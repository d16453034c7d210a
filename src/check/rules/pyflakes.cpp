// pyflakes: runs pyflakes, if it is installed, on the scripts that have `shell: python`.
#include "check/script/linter.hpp"
#include "check/subject.hpp"

namespace wheelmill::check {

void check_pyflakes(Subject& subject) {
  if (subject.options.search_path.empty()) return;
  std::vector<LintedScript> scripts;
  for (const auto& job : subject.jobs) {
    for (const auto& step : job.steps) {
      if (step.script.dialect != Dialect::python) continue;
      // Define the placeholder names that replace expressions, or pyflakes would report them as undefined.
      std::string names;
      for (const auto& expression : step.run->script.expressions)
        names += std::string(expression.length, '_') + " = ";
      scripts.push_back({&step.run->script, names.empty() ? "" : names + "0"});
    }
  }
  run_linter(subject, {"pyflakes"}, scripts,
             "fix the script, or silence this with # wheelmill: ignore[pyflakes]");
}

}  // namespace wheelmill::check
