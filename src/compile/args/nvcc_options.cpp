// The options of nvcc and of its tools that the cache understands. gcc_options.cpp says which options may be
// added.
//
// Options for the host compiler are checked later, in nvcc_plan.cpp, after nvcc has sorted and split them.
#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "compile/args/call.hpp"
#include "compile/args/words.hpp"

namespace wheelmill::compile {
namespace {

constexpr auto nvcc_options = std::to_array<OptionGroup>({
    {Role::compile, Form::flag, "-c --compile -dc --device-c -dw --device-w"},
    {Role::output, Form::assigned, "-o --output-file"},
    {Role::language, Form::assigned, "-x --x"},
    {Role::indirect, Form::value, "-I"},
    {Role::indirect, Form::assigned,
     "--include-path -isystem --system-include -include --pre-include -ccbin --compiler-bindir -Xcompiler "
     "--compiler-options -t --threads"},
    {Role::indirect, Form::prefix, "-t0 -t1 -t2 -t3 -t4 -t5 -t6 -t7 -t8 -t9"},
    {Role::dependencies, Form::flag,
     "-MD --generate-dependencies-with-compile -MMD --generate-nonsystem-dependencies-with-compile"},
    {Role::dependency_file, Form::assigned, "-MF --dependency-output"},
    {Role::dependency_target, Form::assigned, "-MT --dependency-target-name"},
    {Role::phony_targets, Form::flag, "-MP --generate-dependency-targets"},
    {Role::links_by_name, Form::assigned, "-rdc --relocatable-device-code"},
    {Role::links_by_name, Form::flag, "-dlto --dlink-time-opt"},
    {Role::embeds_paths, Form::flag, "-G --device-debug"},
    {Role::query, Form::flag,
     "-E --preprocess -M --generate-dependencies -MM --generate-nonsystem-dependencies -V --version -h "
     "--help -dryrun --dryrun"},

    {Role::plain, Form::value, "-D -U -O -L -l"},
    {Role::plain, Form::assigned,
     "--define-macro --undefine-macro --optimize -std --std -arch --gpu-architecture -code --gpu-code "
     "-gencode --generate-code -maxrregcount --maxrregcount -ftz --ftz -prec-div --prec-div -prec-sqrt "
     "--prec-sqrt -fmad --fmad -default-stream --default-stream -Werror --Werror -diag-suppress "
     "--diag-suppress -diag-warn --diag-warn -diag-error --diag-error -ftemplate-backtrace-limit "
     "--ftemplate-backtrace-limit -ftemplate-depth --ftemplate-depth -frandom-seed --frandom-seed "
     "-compress-mode --compress-mode -split-compile --split-compile -static-global-template-stub "
     "--static-global-template-stub -device-entity-has-hidden-visibility "
     "--device-entity-has-hidden-visibility -Ofc --Ofast-compile -dopt --dopt -cudart --cudart --machine "
     "-cudadevrt --cudadevrt --library --library-path -split-compile-extended --split-compile-extended "
     "-Xptxas --ptxas-options -Xcudafe -Xcicc -Xfatbin --fatbin-options"},
    {Role::plain, Form::flag,
     "-g --debug -lineinfo --generate-line-info -m64 --m64 -w --disable-warnings -use_fast_math "
     "--use_fast_math -expt-relaxed-constexpr --expt-relaxed-constexpr -expt-extended-lambda "
     "--expt-extended-lambda -extended-lambda --extended-lambda -allow-unsupported-compiler "
     "--allow-unsupported-compiler -forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "
     "-extra-device-vectorization --extra-device-vectorization -res-usage --resource-usage -restrict "
     "--restrict -no-compress --no-compress -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets "
     "-Wno-deprecated-declarations --Wno-deprecated-declarations -Wreorder --Wreorder "
     "-Wext-lambda-captures-this --Wext-lambda-captures-this -err-no --display-error-number -shared "
     "--shared -forward-unknown-opts --forward-unknown-opts -forward-unknown-to-host-linker "
     "--forward-unknown-to-host-linker -use-local-env --use-local-env -src-in-ptx --source-in-ptx"},

    // These are listed because they begin like an option above, or because their value could be mistaken for
    // an input.
    {Role::refused, Form::flag, "-lib -link -lto -ltoir"},
    {Role::refused, Form::assigned,
     "-optf --options-file -odir --output-directory -keep-dir --keep-dir -ldir --libdevice-directory"},
});

// The options of ptxas, cicc, cudafe++ and fatbinary. One list is enough, because no option has different
// meanings in two of these tools.
constexpr auto tool_options = std::to_array<OptionGroup>({
    {Role::plain, Form::value, "-O"},
    {Role::plain, Form::assigned,
     "--opt-level -maxrregcount --maxrregcount -dlcm --def-load-cache -dscm --def-store-cache -regUsageLevel "
     "--register-usage-level -allow-expensive-optimizations --allow-expensive-optimizations -fmad --fmad "
     "--diag_suppress --diag_warning --diag_error -compress-mode --compress-mode -compress-level "
     "--compress-level"},
    {Role::plain, Form::flag,
     "-v --verbose -w --disable-warnings -Werror --warning-as-error -warn-spills --warn-on-spills "
     "-warn-lmem-usage --warn-on-local-memory-usage -warn-double-usage --warn-on-double-precision-use "
     "-suppress-stack-size-warning --suppress-stack-size-warning -lineinfo --generate-line-info "
     "--display_error_number --promote_warnings -compress-all --compress-all"},
});

bool tools_understand(std::string_view options) {
  const auto spaced = replace_all(options, ",", " ");
  const auto words = split_words(spaced);
  const Call call{.arguments = parse_arguments(Strings(words.begin(), words.end()), tool_options)};
  return call.words_except({Role::plain}).empty();
}

// With -forward-unknown-to-host-compiler, nvcc passes the options that it does not know to the host compiler.
// Without it, nvcc rejects them, and so does its --dryrun.
Role forwarded_role(const Argument& argument) {
  if (argument.words.size() != 1 || argument.name.starts_with("-l")) return Role::refused;
  const auto role = parse_gcc_call(argument.words).arguments.front().role;
  if (role == Role::plain || role == Role::embeds_paths) return Role::plain;
  const bool is_indirect =
      role == Role::include_directory || role == Role::prefix_map || role == Role::indirect;
  return is_indirect ? Role::indirect : Role::refused;
}

}  // namespace

std::vector<Argument> split_nvcc_arguments(const Strings& words) {
  return parse_arguments(words, nvcc_options);
}

Call parse_nvcc_call(const Strings& words) {
  auto arguments = split_nvcc_arguments(words);
  for (auto& argument : arguments) {
    if (argument.role == Role::refused) argument.role = forwarded_role(argument);
    if (is_one_of(argument.name, "-Xptxas --ptxas-options -Xcudafe -Xcicc -Xfatbin --fatbin-options") &&
        !tools_understand(argument.value)) {
      argument.role = Role::refused;
      argument.name += " with this value";
    }
  }
  return make_call(std::move(arguments), ".cu", "cu");
}

int nvcc_threads(const Call& call, const StringMap& variables, int cpus) {
  auto words = shell_words(value_or(variables, "NVCC_PREPEND_FLAGS")).value_or(Strings{});
  append(words, call.words_except({}));
  append(words, shell_words(value_or(variables, "NVCC_APPEND_FLAGS")).value_or(Strings{}));
  constexpr int64_t all_architectures = 12;
  int64_t threads = 1;
  int64_t architectures = 0;
  for (const auto& [role, name, value, written] : parse_arguments(words, nvcc_options)) {
    if (is_one_of(name, "-t --threads")) {
      threads = parse_integer(value).value_or(1);
    } else if (name.starts_with("-t")) {
      threads = parse_integer(name.substr(2) + value).value_or(threads);
    } else if (is_one_of(name, "-gencode --generate-code -arch --gpu-architecture")) {
      architectures += value.starts_with("all") ? all_architectures : 1;
    }
  }
  return static_cast<int>(std::max<int64_t>(std::min(threads == 0 ? cpus : threads, architectures), 1));
}

std::string nvcc_variable_refusal(const StringMap& variables) {
  const auto refuse = [](const char* name) {
    return fmt::format("{} has an option that is not cached", name);
  };
  for (const char* name : {"PTXAS_FLAGS", "OCG_FLAGS", "NVVM_FLAGS", "CUDAFE_FLAGS"}) {
    if (!tools_understand(value_or(variables, name))) return refuse(name);
  }
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    const auto words = shell_words(value_or(variables, name));
    if (!words || !parse_nvcc_call(*words).words_except({Role::plain, Role::indirect}).empty()) {
      return refuse(name);
    }
  }
  return "";
}

}  // namespace wheelmill::compile
