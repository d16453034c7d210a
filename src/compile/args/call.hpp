// A compiler's command line, sorted by what each argument means for the cache.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace wheelmill::compile {

enum class Role {
  plain,              // Goes into the key as it is written.
  embeds_paths,       // Likewise, but puts paths into the object where no mapping reaches them.
  links_by_name,      // Likewise, but names global symbols after the source's path.
  language,           // Likewise: -x.
  prefix_map,         // The build's own path mapping: in the key where it applies.
  include_directory,  // Not in the key: the preprocessed text shows its effect.
  indirect,           // Not in the key: the driver's plan or the preprocessed text shows its effect.
  input,              // A file to compile or link.
  output,             // -o
  compile,            // -c
  dependencies,       // -MD or -MMD
  dependency_file,    // -MF
  dependency_target,  // -MT or -MQ
  phony_targets,      // -MP
  query,              // The call makes no code: -E, --version.
  refused,            // Not understood, or understood to read or write further files.
};

struct Argument {
  Role role = Role::refused;
  std::string name;   // The option without its value; empty for an input.
  std::string value;  // The option's value, or the input.
  Strings words;      // As written.
};

struct Call {
  std::vector<Argument> arguments;
  Strings sources;      // The inputs that it compiles. None for a link or a query.
  std::string refusal;  // Why it cannot be cached; empty when it can.

  bool has(Role role) const;
  Strings values(Role role) const;
  // The words of the arguments with these roles, or without them, in order.
  Strings words(std::initializer_list<Role> roles) const;
  Strings words_except(std::initializer_list<Role> roles) const;
  // The words that go into the key.
  Strings key_words() const;
  // The object file of a call that can be cached.
  std::string output() const;
};

// Both take the arguments after the program's name.
Call parse_gcc_call(const Strings& words);
Call parse_nvcc_call(const Strings& words);
// Why a variable such as PTXAS_FLAGS keeps nvcc's call from being cached; empty when none does.
std::string nvcc_variable_refusal(const StringMap& variables);
// How many architectures nvcc will compile at once, on a machine with that many CPUs.
int nvcc_threads(const Call& call, const StringMap& variables, int cpus);

// What the two parsers are made of.

enum class Form {
  flag,      // -c
  prefix,    // -O2, -std=c17
  value,     // -I x, -Ix
  assigned,  // -arch x, -arch=x
};

struct OptionGroup {
  Role role;
  Form form;
  std::string_view names;  // Between spaces. An -f or -g option stands for its "no-" form too.
};

// Of the options that match a word, the one with the longest name wins. Unknown ones are refused.
std::vector<Argument> parse_arguments(const Strings& words, std::span<const OptionGroup> known);
// Finds the sources and the refusal. Cached are these file extensions, and these values of -x.
Call make_call(std::vector<Argument> arguments, std::string_view extensions, std::string_view languages);
// The path with another extension, such as ".d".
std::string with_extension(std::string_view path, std::string_view extension);

}  // namespace wheelmill::compile
