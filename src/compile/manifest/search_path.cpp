#include "compile/manifest/search_path.hpp"

#include "base/files.hpp"
#include "compile/args/words.hpp"
#include "compile/child.hpp"

namespace wheelmill::compile {
namespace {

// Returns the pass as a call that would compile its source.
Call call_of(const Pass& pass) {
  Strings words(pass.command.arguments.begin() + 1, pass.command.arguments.end());
  std::erase(words, "-E");
  return parse_gcc_call(words);
}

// Returns the arguments with which the pass prints its search path and reads nothing.
Strings query_of(const Pass& pass) {
  const auto call = call_of(pass);
  Strings words;
  for (const auto& argument : call.arguments) {
    const auto role = argument.role;
    const bool writes_dependencies = role == Role::dependencies || role == Role::dependency_file ||
                                     role == Role::dependency_target || role == Role::phony_targets;
    if (role != Role::input && !writes_dependencies && !is_one_of(argument.name, "-include -D -U"))
      append(words, argument.words);
  }
  append(words, {"-E", "-v"});
  return words;
}

Result<> read_search_path(std::string_view messages, std::set<std::string>& directories) {
  const auto add = [&](std::string_view path) {
    directories.insert(std::string(path) + (path.ends_with('/') ? "" : "/"));
  };
  bool is_in_list = false;
  bool has_list = false;
  for (const auto line : split_lines(messages)) {
    if (line.starts_with("ignoring ") && line.ends_with('"'))
      add(line.substr(0, line.size() - 1).substr(line.find('"') + 1));
    if (is_in_list && line.starts_with(' ')) add(line.substr(1));
    if (line.ends_with("search starts here:")) is_in_list = true;
    if (line == "End of search list.") has_list = std::exchange(is_in_list, false);
  }
  if (!has_list) return fail("the preprocessor did not list its search path");
  return {};
}

}  // namespace

Result<std::set<std::string>> find_search_path(const Plan& plan) {
  std::set<std::string> directories;
  std::set<Strings> asked;
  for (const auto& pass : plan.passes) {
    auto query = query_of(pass);
    // The file's extension selects the language, unless an earlier -x does.
    const auto& source = plan.places.source;
    if (!call_of(pass).has(Role::language)) {
      const bool is_c = source.ends_with(".c") && !file_name(pass.command.arguments[0]).contains("++");
      append(query, {"-x", is_c ? "c" : source.ends_with(".hip") ? "hip" : "c++"});
    }
    query.emplace_back("/dev/null");
    std::erase_if(query, [](const std::string& word) { return word.starts_with("-ffile-prefix-map="); });
    if (!asked.insert(query).second) continue;

    auto command = with_arguments(pass.command, query);
    (*command.environment)["LC_ALL"] = "C";
    TRY(read_search_path(TRY(capture_child(command)).error, directories));
  }
  return directories;
}

std::set<std::string> forced_includes(const Plan& plan) {
  std::set<std::string> names;
  for (const auto& pass : plan.passes) {
    for (const auto& argument : call_of(pass).arguments) {
      if (argument.name == "-include") names.insert(argument.value);
    }
  }
  return names;
}

Strings defined_macros(const Pass& pass) {
  Strings names;
  for (const auto& argument : call_of(pass).arguments) {
    if (argument.name == "-D") names.push_back(argument.value.substr(0, argument.value.find('=')));
  }
  return names;
}

}  // namespace wheelmill::compile
