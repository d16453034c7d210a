#include "compile/args/compilers.hpp"

#include <fcntl.h>

#include <array>

#include "base/files.hpp"
#include "compile/args/response_files.hpp"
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
  const bool is_nvcc = family == family_nvcc;
  const auto expanded = expand_response_files(words, is_nvcc ? Quoting::nvcc : Quoting::gcc);
  auto call = is_nvcc ? parse_nvcc_call(expanded.words) : parse_gcc_call(expanded.words);
  if (!expanded.doubt.empty()) call.refusal = expanded.doubt;
  return call;
}

}  // namespace wheelmill::compile
