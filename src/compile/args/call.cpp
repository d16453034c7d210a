#include "compile/args/call.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "compile/args/words.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::string_view source_extensions =
    ".c .cc .cp .cpp .cxx .c++ .C .CPP .cu .hip .s .S .sx .i .ii .m .mm .cppm .ixx .h .hh .hpp .hxx .ptx "
    ".f .F .f90 .F90";

std::string_view extension_of(std::string_view path) {
  const size_t dot = path.find_last_of("./");
  return dot != std::string_view::npos && path[dot] == '.' ? path.substr(dot) : "";
}

std::string without_negation(const std::string& word) {
  return word.starts_with("-fno-") || word.starts_with("-gno-") ? word.substr(0, 2) + word.substr(5) : word;
}

bool matches(std::string_view word, std::string_view name, Form form) {
  if (!word.starts_with(name)) return false;
  if (word.size() == name.size()) return true;
  return form == Form::assigned ? word[name.size()] == '=' : form != Form::flag;
}

struct Option {
  std::string_view name;
  const OptionGroup* group;
};

// Parses the option at `words[at]`, and advances `at` past it.
Argument take_option(const Strings& words, size_t& at, std::span<const Option> known) {
  const auto& written = words[at++];
  const auto word = without_negation(written);
  const OptionGroup* found = nullptr;
  std::string_view name;
  for (const auto& option : known) {
    if (option.name.size() > name.size() && matches(word, option.name, option.group->form)) {
      found = option.group;
      name = option.name;
    }
  }
  if (found == nullptr)
    return {Role::refused, written.substr(0, written.find_first_of("=,/")), "", {written}};

  Argument argument{found->role, std::string(name), word.substr(name.size()), {written}};
  const bool takes_value = found->form == Form::value || found->form == Form::assigned;
  if (takes_value && word == name) {
    if (at == words.size()) return {Role::refused, argument.name, "", {written}};
    argument.value = argument.words.emplace_back(words[at++]);
  } else if (found->form == Form::assigned) {
    argument.value.erase(0, 1);
  }
  return argument;
}

std::string refusal_of(const Call& call, std::string_view extensions, std::string_view languages) {
  for (const auto& argument : call.arguments) {
    if (argument.role == Role::refused) return fmt::format("the option {} is not cached", argument.name);
  }
  if (!call.has(Role::compile)) return "the call both compiles and links";
  if (call.values(Role::input).size() != 1 || call.sources.size() != 1) return "the call has several inputs";
  if (call.sources[0] == "-") return "the call reads standard input";
  if (call.values(Role::output).size() > 1 || call.values(Role::dependency_file).size() > 1) {
    return "the call names an output twice";
  }

  // -x applies to the inputs after it.
  std::string language;
  for (const auto& argument : call.arguments) {
    if (argument.role == Role::input) break;
    if (argument.role == Role::language) language = argument.value;
  }
  for (const auto& named : call.values(Role::language)) {
    if (!is_one_of(named, languages)) return fmt::format("the language {} is not cached", named);
  }
  const auto extension = extension_of(call.sources[0]);
  if (language.empty() && !is_one_of(extension, extensions)) {
    return fmt::format("{} files are not cached with this compiler", extension);
  }
  return "";
}

}  // namespace

bool Call::has(Role role) const {
  return std::ranges::find(arguments, role, &Argument::role) != arguments.end();
}

Strings Call::values(Role role) const {
  Strings found;
  for (const auto& argument : arguments) {
    if (argument.role == role) found.push_back(argument.value);
  }
  return found;
}

Strings Call::words(std::initializer_list<Role> roles) const {
  Strings found;
  for (const auto& argument : arguments) {
    if (std::ranges::count(roles, argument.role) > 0) append(found, argument.words);
  }
  return found;
}

Strings Call::words_except(std::initializer_list<Role> roles) const {
  Strings found;
  for (const auto& argument : arguments) {
    if (std::ranges::count(roles, argument.role) == 0) append(found, argument.words);
  }
  return found;
}

Strings Call::key_words() const {
  return words({Role::plain, Role::embeds_paths, Role::links_by_name, Role::language, Role::compile});
}

std::string Call::output() const {
  const auto named = values(Role::output);
  return named.empty() ? with_extension(file_name(sources.at(0)), ".o") : named.back();
}

std::vector<Argument> parse_arguments(const Strings& words, std::span<const OptionGroup> known) {
  std::vector<Option> options;
  for (const auto& group : known) {
    for (const auto name : split_words(group.names)) options.push_back({name, &group});
  }
  std::vector<Argument> arguments;
  for (size_t at = 0; at < words.size();) {
    const auto& word = words[at];
    if (word.size() > 1 && word[0] == '-') {
      arguments.push_back(take_option(words, at, options));
      continue;
    }
    arguments.push_back(word.starts_with('@') ? Argument{Role::refused, "@file", word.substr(1), {word}}
                                              : Argument{Role::input, "", word, {word}});
    ++at;
  }
  return arguments;
}

Call make_call(std::vector<Argument> arguments, std::string_view extensions, std::string_view languages) {
  Call call{.arguments = std::move(arguments)};
  bool has_language = false;
  for (const auto& argument : call.arguments) {
    if (argument.role == Role::language) has_language = argument.value != "none";
    if (argument.role == Role::input &&
        (has_language || is_one_of(extension_of(argument.value), source_extensions))) {
      call.sources.push_back(argument.value);
    }
  }
  if (!call.sources.empty()) call.refusal = refusal_of(call, extensions, languages);
  if (call.has(Role::query)) call.sources.clear();
  return call;
}

std::string with_extension(std::string_view path, std::string_view extension) {
  return fmt::format("{}{}", path.substr(0, path.size() - extension_of(path).size()), extension);
}

}  // namespace wheelmill::compile
