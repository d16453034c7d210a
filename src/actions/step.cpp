#include "actions/step.hpp"

#include "base/files.hpp"

namespace wheelmill::actions {

Result<std::string> Step::required(std::string_view name) const {
  if (input(name).empty()) return fail("the input \"{}\" is required", name);
  return input(name);
}

Result<bool> Step::flag(std::string_view name) const {
  const auto value = to_lower(input(name));
  if (value == "true" || value == "false" || value.empty()) return value == "true";
  return fail(R"(invalid input "{}": got "{}", expected true or false)", name, input(name));
}

Result<std::string> Step::run(const Strings& arguments, const std::string& directory) {
  const auto output = TRY(capture(arguments, directory));
  if (output.status != 0) {
    return fail("{} ended with status {}: {}", file_name(arguments.front()), output.status,
                trim(output.text));
  }
  return std::string(trim(output.text));
}

Result<agent::Channel> Step::lock(const std::string& path, std::string holder) {
  const auto wait = waiting_for(std::move(holder));
  return job().lock(path, stop());
}

void Step::did_nothing(std::string_view reason) {
  const auto text = fmt::format("{} did nothing: {}", name(), reason);
  log(text);
  note(text);
}

std::string Step::home() const { return place().from_workflow(variable("HOME")); }

std::string Step::resolve(std::string_view written) const {
  const auto path = place().from_workflow(std::string(written));
  if (path == "~" || path.starts_with("~/")) return normal_path(home() + path.substr(1));
  return normal_path(join_path(place().workspace, path));
}

Result<Strings> Step::find_files(const std::string& patterns, bool hidden) {
  return job().find_files({place().from_workflow(patterns), place().workspace, home(), hidden});
}

}  // namespace wheelmill::actions
