#include "actions/builtins.hpp"

#include <algorithm>

#include "actions/step.hpp"

namespace wheelmill::actions {
namespace {

Result<> do_nothing(Step& step) {
  const auto text =
      fmt::format("{} did nothing: a job cannot change this machine's disks or swap", step.name());
  step.log(text);
  step.note(text);
  return {};
}

Builtin for_linux(Builtin builtin) {
  builtin.needs_linux = true;
  return builtin;
}

}  // namespace

const std::vector<Builtin>& builtins() {
  static const auto all = [] {
    std::vector<Builtin> list{
        for_linux(cache()),
        for_linux(cache_restore()),
        for_linux(cache_save()),
        checkout(),
        create_release(),
        for_linux(cuda_toolkit()),
        download_artifact(),
        get_release(),
        gh_release(),
        junit_report(),
        pypi_publish(),
        for_linux(retry()),
        for_linux(setup_miniconda()),
        for_linux(setup_python()),
        upload_artifact(),
        upload_release_action(),
        upload_release_asset(),
    };
    for (const auto& declared : workflow::builtin_actions()) {
      if (declared.does_nothing) list.push_back({declared.name, do_nothing});
    }
    return list;
  }();
  return all;
}

const Builtin* find_builtin(std::string_view name) {
  const auto found = std::ranges::find_if(
      builtins(), [&](const Builtin& builtin) { return equal_ignoring_case(builtin.name, name); });
  return found == builtins().end() ? nullptr : &*found;
}

Result<> check_input(const Builtin& builtin, std::string_view name, std::string_view value) {
  if (builtin.check != nullptr) TRY(builtin.check(name, value));
  return workflow::check_builtin_input(builtin.declared(), name, value);
}

}  // namespace wheelmill::actions
