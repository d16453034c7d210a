#include "workflow/action_version.hpp"

#include <array>

#include "base/text.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {
namespace {

// Each line is "REPOSITORY TAG COMMIT", with the commit abbreviated.
constexpr std::string_view action_releases =
#include "action_releases.txt.inc"
    ;
constexpr size_t listed_commit_digits = 12;

// The repository is not compared, so that a fork's copy of the commit is found too.
std::optional<ActionVersion> version_of_commit(std::string_view commit) {
  const size_t end =
      action_releases.find(fmt::format(" {}\n", to_lower(commit.substr(0, listed_commit_digits))));
  if (end == std::string_view::npos) return std::nullopt;
  const size_t start = action_releases.rfind(' ', end - 1) + 1;
  return parse_action_version(action_releases.substr(start, end - start));
}

// Tools write "v4.1.7", "tag=v4.1.7", "pin@v4" or "ratchet:owner/name@v4". A plain number is not a version.
std::optional<ActionVersion> version_in_comment(std::string_view comment) {
  const auto words = split_words(comment);
  if (words.empty()) return std::nullopt;
  const auto tag = words.front().substr(words.front().find_last_of("=@") + 1);
  return tag.starts_with('v') || tag.contains('.') ? parse_action_version(tag) : std::nullopt;
}

}  // namespace

std::optional<ActionVersion> parse_action_version(std::string_view ref) {
  constexpr int64_t largest_number = 999;
  if (ref.starts_with("releases/") || ref.starts_with("release/")) ref.remove_prefix(ref.find('/') + 1);
  if (ref.starts_with('v')) ref.remove_prefix(1);
  const auto parts = split(ref.substr(0, ref.find('-')), '.');
  std::array numbers{ActionVersion::newest, ActionVersion::newest, ActionVersion::newest};
  if (parts.empty() || parts.size() > numbers.size()) return std::nullopt;
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto number = parse_integer(parts[i]);
    if (!number || *number > largest_number) return std::nullopt;
    numbers.at(i) = static_cast<int>(*number);
  }
  return ActionVersion{numbers[0], numbers[1], numbers[2]};
}

std::string tag_of(ActionVersion version) {
  auto tag = fmt::format("v{}", version.major);
  for (const int number : {version.minor, version.patch}) {
    if (number != ActionVersion::newest) tag += fmt::format(".{}", number);
  }
  return tag;
}

bool is_pinned_by_commit(const Uses& uses) {
  constexpr size_t commit_digits = 40;
  return uses.ref.size() == commit_digits &&
         uses.ref.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
}

bool has_listed_releases(std::string_view repository) {
  return action_releases.contains(fmt::format("\n{} ", to_lower(repository)));
}

std::optional<ActionVersion> version_of(const Uses& uses) {
  if (!is_pinned_by_commit(uses)) return parse_action_version(uses.ref);
  const auto listed = version_of_commit(uses.ref);
  return listed ? listed : version_in_comment(uses.comment);
}

}  // namespace wheelmill::workflow
