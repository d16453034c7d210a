#include "compile/args/compilers.hpp"

#include <fcntl.h>

#include <array>

#include "base/files.hpp"
#include "compile/args/words.hpp"

namespace wheelmill::compile {
namespace {

std::string first_bytes(const std::string& path) {
  std::array<char, 4> bytes{};
  const auto file = open_file(path, O_RDONLY);
  return {bytes.data(), file ? read_some(file->get(), bytes).value_or(0) : 0};
}

}  // namespace

CompilerFamily identify_program(const std::string& program) {
  const auto real = real_path(program).value_or(program);
  const auto by_target = compiler_family(real.c_str());
  const auto family = by_target != family_none ? by_target : compiler_family(program.c_str());
  const bool is_wrapper =
      first_bytes(real) != "\177ELF" || is_one_of(file_name(real), "ccache sccache distcc icecc buildcache");
  return is_wrapper && family != family_ninja ? family_none : family;
}

Call parse_compiler_call(CompilerFamily family, const Strings& words) {
  const auto parse = family == family_nvcc ? parse_nvcc_call : parse_gcc_call;
  auto call = parse(words);
  // A call with a response file is never cached, but its sources must still be admitted and logged.
  Strings expanded;
  for (const auto& word : words) {
    if (!word.starts_with('@') || !is_file(word.substr(1))) continue;
    append(expanded,
           shell_words(replace_all(read_file(word.substr(1)).value_or(""), "\n", " ")).value_or(Strings{}));
  }
  if (!expanded.empty()) {
    append(expanded, words);
    call = parse(expanded);
  }
  return call;
}

}  // namespace wheelmill::compile
