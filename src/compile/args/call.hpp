// Parses a compiler's command line, and classifies each argument by what it means for the cache.
//
// A wrong object is worse than a slow build. So only listed options are understood, and a call with any other
// option is "refused": it runs unchanged and uncached.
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
  embeds_paths,       // In the key. Puts paths into the object that no path mapping can change.
  links_by_name,      // In the key. Names global symbols after the source's path.
  language,           // In the key: -x.
  prefix_map,         // The build's own path mapping. In the key only if it applies to a path.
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
  refused,            // Unknown, or known to read or write extra files.
};

struct Argument {
  Role role = Role::refused;
  std::string name;   // The option without its value; empty for an input.
  std::string value;  // The option's value, or the input.
  Strings words;      // The argument as it was written.
};

struct Call {
  std::vector<Argument> arguments;
  Strings sources;      // The inputs that are compiled. Empty for a link or a query.
  std::string refusal;  // Why the call cannot be cached. Empty if it can.

  bool has(Role role) const;
  Strings values(Role role) const;
  // Return the words of the arguments that have, or do not have, one of these roles. The order is kept.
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
// Groups nvcc's words into options and their values, without judging the values.
std::vector<Argument> split_nvcc_arguments(const Strings& words);
// Returns why an environment variable such as PTXAS_FLAGS prevents caching nvcc's call. Empty if none does.
std::string nvcc_variable_refusal(const StringMap& variables);
// How many architectures nvcc will compile at once on a machine with `cpus` CPUs.
int nvcc_threads(const Call& call, const StringMap& variables, int cpus);

// The rest is shared by the parsers for gcc and nvcc.

enum class Form {
  flag,      // -c
  prefix,    // -O2, -std=c17
  value,     // -I x, -Ix
  assigned,  // -arch x, -arch=x
};

struct OptionGroup {
  Role role;
  Form form;
  std::string_view names;  // Separated by spaces. An -f or -g option also matches its "no-" form.
};

// If several options match a word, the one with the longest name wins. Unknown options are refused.
std::vector<Argument> parse_arguments(const Strings& words, std::span<const OptionGroup> known);
// Finds the call's sources, and decides whether it can be cached. `extensions` lists the file extensions that
// can be cached, and `languages` lists the values of -x.
Call make_call(std::vector<Argument> arguments, std::string_view extensions, std::string_view languages);
// Returns the path with another extension, such as ".d".
std::string with_extension(std::string_view path, std::string_view extension);

}  // namespace wheelmill::compile
