// action-metadata: reports problems in an action.yml that do not stop GitHub's runner from loading it.
#include <set>

#include "base/files.hpp"
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

void require_action_file(Subject& subject, const std::string& name) {
  if (name.empty() || file_info(join_path(subject.outline.directory, name))) return;
  subject.warning(
      subject.source.find(name),
      fail("the action has no file {}", quote(name)).help("commit the file, or build it in an earlier step"));
}

// An unknown key is usually repeated in every input, so each key is reported only once.
void check_input_keys(Subject& subject, const workflow::Action& action) {
  static const Strings known{"description", "required", "default", "deprecationMessage"};
  std::set<std::string_view> seen;
  for (const auto& input : action.inputs) {
    for (const auto& [key, span] : input.ignored_keys) {
      if (!seen.insert(key).second) continue;
      subject.warning(
          span,
          fail("GitHub ignores the key {} of an action's inputs", quote(key))
              .help("{}", is_any_of(key, "type options")
                              ? "remove the key: every input is a string, and even 'false' counts as true"
                              : offer_choices(key, known, "keys")));
    }
  }
}

}  // namespace

void check_action_metadata(Subject& subject) {
  const auto* action = subject.outline.action;
  if (!action || !subject.is_valid()) return;
  for (const auto& [key, text] : {std::pair{"name", &action->name}, {"description", &action->description}}) {
    if (!text->empty()) continue;
    subject.warning(
        {1, 1, 1}, fail("the action has no {}", key).help("add the key: GitHub's documentation requires it"));
  }
  check_input_keys(subject, *action);
  if (const auto* node = std::get_if<workflow::NodeAction>(&action->runs)) {
    require_action_file(subject, node->main);
    if (node->pre) require_action_file(subject, node->pre->entry);
    if (node->post) require_action_file(subject, node->post->entry);
  }
  const auto* docker = std::get_if<workflow::DockerAction>(&action->runs);
  if (docker && !docker->image.starts_with("docker://")) require_action_file(subject, docker->image);
}

}  // namespace wheelmill::check
