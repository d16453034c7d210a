// The options of gcc and clang that the cache understands.
//
// Add an option only if all of its effects show in the object and in the messages. It must not read any file
// except through the preprocessor, and it must not write any extra file.
#include <algorithm>
#include <array>

#include "compile/args/call.hpp"
#include "compile/args/words.hpp"

namespace wheelmill::compile {
namespace {

constexpr auto gcc_options = std::to_array<OptionGroup>({
    {Role::compile, Form::flag, "-c"},
    {Role::output, Form::value, "-o"},
    {Role::language, Form::value, "-x"},
    {Role::include_directory, Form::value, "-I -isystem -iquote -idirafter -isysroot"},
    {Role::include_directory, Form::assigned, "--sysroot"},
    {Role::indirect, Form::value, "-include -B"},
    {Role::indirect, Form::prefix, "--gcc-toolchain="},
    {Role::indirect, Form::flag, "-pipe"},
    {Role::dependencies, Form::flag, "-MD -MMD"},
    {Role::dependency_file, Form::value, "-MF"},
    {Role::dependency_target, Form::value, "-MT -MQ"},
    {Role::phony_targets, Form::flag, "-MP"},
    {Role::prefix_map, Form::prefix, "-ffile-prefix-map= -fdebug-prefix-map= -fmacro-prefix-map="},
    {Role::embeds_paths, Form::prefix, "-fsanitize= -flto="},
    {Role::embeds_paths, Form::flag, "-flto"},
    {Role::query, Form::flag, "-E -M -MM -### -fsyntax-only --version -dumpversion -dumpmachine -cc1 -cc1as"},
    {Role::query, Form::prefix, "--help -print- --print-"},

    {Role::plain, Form::value, "-D -U -L -l"},
    {Role::plain, Form::assigned, "--param -target --target"},
    {Role::plain, Form::prefix, "-O -W -m -std= --std= -stdlib="},
    {Role::plain, Form::flag,
     "-w -ansi -pedantic -pedantic-errors -pthread -nostdinc -nostdinc++ -nostdlib -shared -static -pie "
     "-no-pie -rdynamic -s -Qunused-arguments -Wa,--noexecstack -Wa,-mbig-obj -no-canonical-prefixes"},
    {Role::plain, Form::flag,
     "-g -g0 -g1 -g2 -g3 -ggdb -ggdb1 -ggdb2 -ggdb3 -gdwarf -gdwarf-2 -gdwarf-3 -gdwarf-4 -gdwarf-5 -gz "
     "-gcolumn-info -gline-tables-only -grecord-gcc-switches -gstrict-dwarf"},
    {Role::plain, Form::prefix,
     "-fabi-version= -falign-functions= -falign-jumps= -falign-loops= -fcf-protection= -fconstexpr-depth= "
     "-fconstexpr-ops-limit= -fconstexpr-steps= -fdiagnostics-color= -fdiagnostics-urls= -ferror-limit= "
     "-fexcess-precision= -fexec-charset= -ffp-contract= -finput-charset= -flto-partition= -fmax-errors= "
     "-fmessage-length= -fopenmp= -frandom-seed= -fsanitize-recover= -fsanitize-trap= "
     "-ftemplate-backtrace-limit= -ftemplate-depth= -ftemplate-depth- -ftls-model= "
     "-ftrivial-auto-var-init= -fvisibility= -fzero-call-used-regs="},
    {Role::plain, Form::flag,
     "-fPIC -fPIE -fpic -fpie -faligned-new -fassociative-math -fasynchronous-unwind-tables -fbuiltin "
     "-fcf-protection -fchar8_t -fcolor-diagnostics -fcommon -fconcepts -fcoroutines -fdata-sections "
     "-fdelete-null-pointer-checks -fdiagnostics-color -fdiagnostics-show-caret -fdiagnostics-show-option "
     "-felide-constructors -fexceptions -ffast-math -ffat-lto-objects -ffinite-math-only -ffreestanding "
     "-ffunction-sections -fgnu-unique -fgnu89-inline -fident -finline -finline-functions -fipa-pta "
     "-flax-vector-conversions -fmath-errno -fmerge-all-constants -fmerge-constants -fms-extensions "
     "-fomit-frame-pointer -fopenmp -fopenmp-simd -foptimize-sibling-calls -fpermissive -fplt "
     "-freciprocal-math -frounding-math -frtti -fsanitize-recover -fsemantic-interposition -fshort-enums "
     "-fshort-wchar -fsigned-char -fsigned-zeros -fsized-deallocation -fstack-clash-protection "
     "-fstack-protector -fstack-protector-all -fstack-protector-strong -fstrict-aliasing -fstrict-overflow "
     "-fthreadsafe-statics -ftrapping-math -ftrapv -ftree-vectorize -funroll-loops "
     "-funsafe-math-optimizations -funsigned-char -funwind-tables -fuse-linker-plugin -fvar-tracking "
     "-fvar-tracking-assignments -fvectorize -fvisibility-inlines-hidden -fwrapv"},

    {Role::plain, Form::prefix,
     "-fbracket-depth= -fbuiltin- -fclang-abi-compat= -fdebug-default-version= -fdenormal-fp-math= "
     "-ffp-exception-behavior= -ffp-model= -fuse-ld= -fvect-cost-model="},
    {Role::plain, Form::flag,
     "-fcanonical-system-headers -fslp-vectorize -ftree-loop-vectorize -ftree-slp-vectorize"},

    // CMake passes these to gcc for all C++20 code. gcc_plan.cpp checks that no module is involved.
    {Role::plain, Form::flag, "-fmodules-ts -fdeps-format=p1689r5"},
    {Role::indirect, Form::prefix, "-fmodule-mapper="},

    // The options that hipcc passes to clang for HIP. The directories are not in the key, because the
    // driver's plan lists the files that it takes from them.
    {Role::indirect, Form::prefix, "--rocm-path= --hip-path= --hip-device-lib-path= --rocm-device-lib-path="},
    {Role::links_by_name, Form::flag, "-fgpu-rdc"},
    {Role::plain, Form::prefix,
     "--offload-arch= --amdgpu-target= --hip-version= --gpu-max-threads-per-block= -cuid= "
     "-parallel-jobs="},
    {Role::plain, Form::flag,
     "--offload-compress --no-offload-compress -fgpu-flush-denormals-to-zero -fhip-new-launch-api "
     "-fhip-fp32-correctly-rounded-divide-sqrt -foffload-uniform-block --driver-mode=g++ --hip-link"},

    // These are listed because they begin like an option above, or because their value could be mistaken for
    // an input.
    {Role::refused, Form::prefix, "-Wa, -Wp, -I- -ObjC -object -objcmt- -module -fbuiltin-module-map"},
    {Role::refused, Form::assigned,
     "-include-pch -isystem-after -imacros -mllvm -mmlir -Xassembler -Xclang -Xlinker -Xpreprocessor"},
});

// The values of -mllvm that can be cached. Each only tunes the optimiser or the code generator.
constexpr std::string_view llvm_options =
    "-amdgpu-early-inline-all -amdgpu-function-calls -amdgpu-coerce-illegal-types "
    "-amdgpu-kernarg-preload-count -enable-post-misched -greedy-reverse-local-assignment -inline-threshold "
    "-lsr-drop-solution -unroll-threshold";

// The values of -Xclang that can be cached.
constexpr std::string_view front_end_options =
    "-fallow-half-arguments-and-returns -fcolor-diagnostics -fcuda-allow-variadic-functions "
    "-fnative-half-type -fno-pch-timestamp -fopenmp";

bool sets_macro(std::string_view option) {
  return option.size() > 2 && (option.starts_with("-D") || option.starts_with("-U"));
}

// Whether the argument passes only harmless options on to another part of the compiler.
bool passes_known_options(const Argument& argument) {
  const auto& value = argument.value;
  if (argument.name == "-Wp,") return std::ranges::all_of(split(value, ','), sets_macro);
  if (argument.name == "-Xclang") return is_one_of(value, front_end_options);
  const auto name = value.substr(value.starts_with("--") ? 1 : 0);
  return argument.name == "-mllvm" && is_one_of(name.substr(0, name.find('=')), llvm_options);
}

}  // namespace

Call parse_gcc_call(const Strings& words) {
  auto arguments = parse_arguments(words, gcc_options);
  for (auto& argument : arguments) {
    if (passes_known_options(argument)) argument.role = Role::plain;
  }
  return make_call(std::move(arguments), ".c .cc .cp .cpp .cxx .c++ .C .CPP .hip", "c c++ hip");
}

}  // namespace wheelmill::compile
