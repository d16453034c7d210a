// wheel-rename: reports a wheel file that is renamed while its metadata keeps the old version and tags.
#include <algorithm>
#include <set>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

std::string_view last_name(std::string_view path) {
  while (path.ends_with('"') || path.ends_with('\'')) path.remove_suffix(1);
  // A slash inside `${a/b/c}` or `$(sed s/b/c/)` is not a directory separator.
  size_t start = 0;
  for (size_t at = 0; at < path.size(); ++at) {
    if (path[at] == '(' || path[at] == '{')
      at = past_brackets(path, at) - 1;
    else if (path[at] == '/' || path[at] == '\\' || (at == 0 && (path[0] == '"' || path[0] == '\'')))
      start = at + 1;
  }
  return path.substr(start);
}

// Tracks which of a job's variables hold a wheel's file name, and which hold a modified file name.
class WheelNames {
 public:
  // Call this for each command in order. The other methods take views into the script that was last passed
  // here.
  void read(const Script& script, const ScriptCommand& command) {
    script_ = &script;
    for (const auto& assignment : command.assignments) {
      const auto text = script.written(assignment.value);
      set(assignment.name, text.substr(text.find('=') + 1));
    }
    if (command.arguments.size() > 3 && command.arguments[0].text == "for") {
      set(command.arguments[1].text, script.written(command));
    }
    // Handles a loop such as `find . -name '*.whl' | while read wheel`.
    if (command.before == Link::pipe && pipes_wheels_ && command.program() == "read")
      wheels_.insert(command.arguments.back().text);
    pipes_wheels_ = command.after == Link::pipe && (pipes_wheels_ || is_wheel(script.written(command)));
    if (command.arguments.size() == 2 && !command.outputs.empty() &&
        command.outputs[0].contains("GITHUB_ENV")) {
      const auto text = script.written(command.arguments[1]);
      set(std::string(name_at(command.arguments[1].text)), text.substr(text.find('=') + 1));
    }
  }

  bool is_wheel(std::string_view text) const { return text.contains("whl") || names_one_of(text, wheels_); }

  bool is_changed(std::string_view text) const {
    const auto lower = to_lower(text);
    const bool edits = mentions(lower, "sed") || mentions(lower, "replace") ||
                       (lower.contains("${") && edits_variable(lower));
    return names_one_of(text, changed_) || (edits && is_wheel(text)) || has_new_start(last_name(text));
  }

 private:
  // Returns true for a name such as "package-1.1-${rest}", where `rest` holds the end of a wheel's name.
  bool has_new_start(std::string_view name) const {
    const size_t at = name.rfind("-$");
    if (at == std::string_view::npos || name.contains('(')) return false;
    name.remove_prefix(at + (name.substr(at + 2).starts_with('{') ? 3 : 2));
    const auto variable = name_at(name);
    return wheels_.contains(variable) &&
           (name == variable || (name.ends_with('}') && !name.starts_with(fmt::format("{}%", variable))));
  }

  // Returns true if the text contains a substitution such as `${name/old/new}`.
  static bool edits_variable(std::string_view text) {
    for (size_t at = text.find("${"); at != std::string_view::npos; at = text.find("${", at + 1)) {
      if (text.substr(at + 2 + name_at(text.substr(at + 2)).size()).starts_with('/')) return true;
    }
    return false;
  }

  bool names_one_of(std::string_view text, const std::set<std::string, std::less<>>& names) const {
    for (size_t at = 1; at < text.size() && !names.empty(); ++at) {
      const bool is_reference =
          text[at - 1] == '$' || text[at - 1] == '{' || text.substr(0, at).ends_with("env:");
      const auto name = name_at(text.substr(at));
      if (is_reference && !name.empty() && names.contains(name) && !script_->is_in_expression(name))
        return true;
    }
    return std::ranges::any_of(script_->members_read_in(text, "env"),
                               [&](std::string_view name) { return names.contains(name); });
  }

  void set(const std::string& name, std::string_view value) {
    const bool changed = is_changed(value);
    const bool wheel = is_wheel(value);
    changed_.erase(name);
    wheels_.erase(name);
    if (changed) changed_.insert(name);
    if (wheel) wheels_.insert(name);
  }

  const Script* script_ = nullptr;
  std::set<std::string, std::less<>> wheels_;
  std::set<std::string, std::less<>> changed_;
  bool pipes_wheels_ = false;
};

bool renames_wheel(const Script& script, const ScriptCommand& command, const WheelNames& names) {
  const auto program = command.program();
  if (program == "rename") return names.is_wheel(script.written(command));
  const auto is_mover = [](const Argument& word) {
    return is_any_of(to_lower(word.text), "mv cp move-item rename-item copy-item move ren");
  };
  const auto& words = command.arguments;
  const auto mover = is_any_of(program, "xargs find") ? std::ranges::find_if(words, is_mover) : words.begin();
  if (mover == words.end() || !is_mover(*mover) || command.has("-t")) return false;
  std::vector<std::string_view> paths;
  for (auto word = mover + 1; word != words.end(); ++word) {
    if (!word->text.starts_with('-') && word->text != ";") paths.push_back(script.written(*word));
  }
  if (paths.size() != 2) return false;
  const auto from = last_name(paths[0]);
  const auto to = last_name(paths[1]);
  if (from == to || to.ends_with(".zip") || !(names.is_wheel(from) || from == "{}" || to.ends_with(".whl")))
    return false;
  return names.is_changed(to) || (to.ends_with(".whl") && !to.contains('*'));
}

bool rewrites_metadata(const StepView& step) {
  return contains_any(step.script.text, "METADATA dist-info retag change_wheel_version") ||
         std::ranges::any_of(step.script.commands, [](const ScriptCommand& command) {
           return command.has("wheel") && (command.has("pack") || command.has("tags"));
         });
}

void report_rename(Subject& subject, Span span) {
  subject.warning(
      span,
      fail("the wheel is renamed, but its metadata is not updated")
          .help("installers may refuse a wheel whose name and metadata differ; set the version before the "
                "build, or use `wheelmill wheel retag`"));
}

}  // namespace

void check_wheel_rename(Subject& subject) {
  if (!subject.outline.loaded.text.contains("whl")) return;
  for (const auto& job : subject.jobs) {
    if (std::ranges::any_of(job.steps, rewrites_metadata)) continue;
    WheelNames names;
    for (const auto& step : job.steps) {
      for (const auto& command : step.script.commands) {
        names.read(step.script, command);
        if (!renames_wheel(step.script, command, names)) continue;
        report_rename(subject, subject.source.locate(step.run->script, command.offset, command.length));
      }
      const auto& name = step.input("asset_name");
      const auto file =
          last_name((step.input("asset_path") ? step.input("asset_path") : step.input("file")).text);
      if (name.text.ends_with(".whl") && file.ends_with(".whl") && file != name.text)
        report_rename(subject, name.span);
    }
  }
}

}  // namespace wheelmill::check
