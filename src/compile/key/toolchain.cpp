#include "compile/key/toolchain.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "compile/args/words.hpp"
#include "compile/child.hpp"
#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

// The C and C++ runtime libraries are left out. They vary between environments, and do not affect the
// generated code.
constexpr std::string_view runtimes = "libc libm libdl librt libpthread libgcc_s libstdc++";

}  // namespace

// Shared libraries count because they do the real work: clang is only a few kilobytes in front of libLLVM,
// and the assembler relies on libbfd.
Result<Strings> libraries_of(const std::string& program, StringMap variables) {
  // With this variable, the dynamic loader lists the libraries and does not run the program. A static program
  // just prints its version.
  variables["LD_TRACE_LOADED_OBJECTS"] = "1";
  variables.erase("LD_PRELOAD");
  const auto listing = TRY(capture_child({.arguments = {program, "--version"}, .environment = variables}));
  Strings libraries;
  for (const auto line : split_lines(listing.output)) {
    // "\tlibz.so.1 => /lib/libz.so.1 (0x7f...)"
    const size_t arrow = line.find(" => ");
    const size_t address = line.rfind(" (0x");
    if (arrow == std::string_view::npos || address == std::string_view::npos || address <= arrow + 4)
      continue;
    if (is_one_of(trim(line.substr(0, line.find(".so"))), runtimes)) continue;
    libraries.emplace_back(line.substr(arrow + 4, address - arrow - 4));
  }
  return libraries;
}

Result<Toolchain> identify_toolchain(const Plan& plan, const std::string& digest_cache) {
  Strings files;
  for (const auto& program : plan.programs) {
    if (std::ranges::count(files, program) > 0) continue;
    files.push_back(program);
    append(files, TRY(libraries_of(program, plan.variables)));
  }
  append(files, plan.data_files);

  // A file with two names counts once, so that the digest matches that of a cell where the file has one name.
  Toolchain toolchain{.files = files};
  Strings digests;
  for (const auto& file : files) {
    auto digest = TRY(cached_file_digest(file, digest_cache));
    if (std::ranges::count(digests, digest) > 0) continue;
    add_ingredient(toolchain.ingredients, Ingredient::tool, file_name(file), digest);
    digests.push_back(std::move(digest));
  }
  toolchain.digest = Hasher().add_all(digests).digest();
  return toolchain;
}

}  // namespace wheelmill::compile
