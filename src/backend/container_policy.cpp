#include "backend/container_policy.hpp"

#include "backend/arguments.hpp"

namespace wheelmill::backend {

Result<std::vector<agent::ContainerOption>> parse_container_options(std::string_view text) {
  auto parsed =
      TRY(agent::parse_arguments(split_arguments(replace_all(text, "\r", " ")), agent::create_syntax));
  if (!parsed.operands.empty()) {
    return fail("unexpected \"{}\" in the container's options: it belongs to no option",
                parsed.operands.front())
        .help("put a value that contains spaces in double quotes; as on GitHub, single quotes do not work");
  }
  return std::move(parsed.options);
}

Result<ReviewedContainer> review_container(const ContainerSettings& words, Role role, bool has_gpus,
                                           const ContainerPolicy& policy) {
  auto options = TRY(parse_container_options(words.options));
  for (const auto& port : words.ports) options.push_back({"publish", port});
  for (const auto& volume : words.volumes) options.push_back({"volume", volume});
  return agent::review_options(options, role, has_gpus, policy);
}

}  // namespace wheelmill::backend
