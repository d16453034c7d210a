#include "workflow/schema/uses.hpp"

#include "base/files.hpp"
#include "base/suggestions.hpp"

namespace wheelmill::workflow {
namespace {

Strings path_names(std::string_view path) {
  const auto forward = replace_all(path, "\\", "/");
  Strings names;
  for (const auto name : split(forward, '/')) {
    if (!name.empty()) names.emplace_back(name);
  }
  return names;
}

std::optional<Uses> parse(const Word& word) {
  const std::string_view text = word.text;
  Uses uses{.text = word.text, .span = word.span};
  if (constexpr std::string_view docker = "docker://"; text.starts_with(docker)) {
    uses.kind = UsesKind::docker;
    uses.path = text.substr(docker.size());
  } else if (text.starts_with("./") || text.starts_with(".\\")) {
    uses.kind = UsesKind::local;
    uses.path = join(path_names(text.substr(2)), "/");
  } else if (text.starts_with("$/")) {
    uses.kind = UsesKind::same_repository;
    uses.path = join(path_names(text.substr(2)), "/");
    if (uses.path.empty() || text.contains('@')) return std::nullopt;
  } else {
    const auto parts = split(text, '@');
    const auto names = path_names(parts[0]);
    if (parts.size() != 2 || parts[1].empty() || names.size() < 2) return std::nullopt;
    uses.repository = names[0] + "/" + names[1];
    uses.path = join(Strings(names.begin() + 2, names.end()), "/");
    uses.ref = parts[1];
  }
  return uses;
}

}  // namespace

Result<Uses> parse_action_uses(const Word& word) {
  if (auto uses = parse(word)) return std::move(*uses);
  return fail("{} does not name an action", quote(word.text))
      .help("write OWNER/REPOSITORY[/PATH]@REF, ./PATH, $/PATH or docker://IMAGE");
}

Result<Uses> parse_workflow_uses(const Word& word) {
  auto uses = parse(word);
  if (uses && uses->kind != UsesKind::docker && has_yaml_extension(uses->path)) {
    return std::move(*uses);
  }
  return fail("{} does not name a workflow", quote(word.text))
      .help("write OWNER/REPOSITORY/.github/workflows/FILE.yml@REF or ./.github/workflows/FILE.yml");
}

}  // namespace wheelmill::workflow
