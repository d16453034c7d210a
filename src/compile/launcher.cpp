#include "compile/launcher.hpp"

#include <fcntl.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/files.hpp"
#include "compile/child.hpp"
#include "compile/hook/names.h"
#include "compile/launch.hpp"
#include "compile/ninja.hpp"
#include "compile/words.hpp"

namespace wheelmill::compile {
namespace {

std::string first_bytes(const std::string& path) {
  std::array<char, 4> bytes{};
  const auto file = open_file(path, O_RDONLY);
  return {bytes.data(), file ? read_some(file->get(), bytes).value_or(0) : 0};
}

// Which compiler the program is. None for a script or another cache: those end up calling the real compiler,
// and that call is the one to share and count.
CompilerFamily identify(const std::string& program) {
  const auto real = real_path(program).value_or(program);
  const auto by_target = compiler_family(real.c_str());
  const auto family = by_target != family_none ? by_target : compiler_family(program.c_str());
  const bool is_wrapper =
      first_bytes(real) != "\177ELF" || is_one_of(file_name(real), "ccache sccache distcc icecc buildcache");
  return is_wrapper && family != family_ninja ? family_none : family;
}

Call parse_call(CompilerFamily family, const Strings& words) {
  const auto parse = family == family_nvcc ? parse_nvcc_call : parse_gcc_call;
  auto call = parse(words);
  // A response file is never cached, but the sources in it are still admitted and counted.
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

}  // namespace

int launcher_main(const Strings& arguments) {
  if (arguments.size() < 2) return report(fail("expected a compiler's file and its command line").error());
  const auto& file = arguments[0];
  Command compiler{.arguments = {arguments.begin() + 1, arguments.end()},
                   .environment = current_environment(),
                   .program = file.contains('/') ? file : "./" + file};

  const auto family = identify(compiler.program);
  auto settings = read_settings(*compiler.environment);
  const Strings words(arguments.begin() + 2, arguments.end());
  if (family == family_ninja && value_or(*compiler.environment, "WHEELMILL_KEEP_JOBS").empty()) {
    // Two more than there are CPUs, as ninja itself chooses.
    compiler = with_arguments(compiler, with_ninja_jobs(words, settings.cpus + 2));
  }
  if (family == family_none || family == family_ninja) {
    const auto error = replace_process(compiler);
    if (errno != ENOEXEC) return report(error);
    // As execvp does with a script that lacks "#!".
    compiler.arguments[0] = std::exchange(compiler.program, "/bin/sh");
    compiler.arguments.insert(compiler.arguments.begin(), "sh");
    return report(replace_process(compiler));
  }

  // The compilers that this one starts are part of its work: they are neither counted nor admitted again.
  compiler.environment->erase("WHEELMILL_LAUNCHER");
  const auto call = parse_call(family, words);
  if (call.sources.empty()) return report(replace_process(compiler));

  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, a child's status would be lost.
  settings.memory_bytes = memory_limit(settings.memory_bytes);
  return launch(settings, family == family_nvcc ? Driver::nvcc : Driver::gcc, compiler, call);
}

}  // namespace wheelmill::compile
