#include "workflow/model/steps.hpp"

#include "base/suggestions.hpp"
#include "workflow/action_version.hpp"
#include "workflow/schema/ids.hpp"
#include "workflow/schema/uses.hpp"
#include "workflow/yaml/document.hpp"

namespace wheelmill::workflow {
namespace {

std::string_view id_hint(const Step& step) {
  if (const auto* control = std::get_if<ControlStep>(&step.body)) return control->keyword.text;
  if (std::holds_alternative<ParallelStep>(step.body)) return "parallel";
  const auto* action = std::get_if<UsesStep>(&step.body);
  if (!action) return "run";
  switch (action->uses.kind) {
    case UsesKind::repository: return action->uses.repository;
    case UsesKind::local: return "self";
    case UsesKind::same_repository: return "selfRepository";
    case UsesKind::docker: return action->uses.path;
  }
  std::unreachable();
}

class Builder {
 public:
  explicit Builder(Findings& findings) : findings_(findings) {}

  std::vector<Step> steps(Template sequence) {
    std::vector<Step> result;
    result.reserve(sequence.items.size());
    for (auto& item : sequence.items) result.push_back(step(std::move(item)));
    return result;
  }

 private:
  Step step(Template source) {
    Step result{.span = source.span,
                .name = take(source, "name"),
                .condition = take(source, "if"),
                .env = take(source, "env"),
                .timeout_minutes = take(source, "timeout-minutes"),
                .continue_on_error = take(source, "continue-on-error"),
                .background = take(source, "background"),
                .body = body(source)};
    const auto& id = source["id"];
    result.id_is_generated = !id;
    result.id = id ? id.literal.string() : ids_.generate(id_hint(result));
    if (id) {
      if (auto added = ids_.add(result.id); !added) findings_.error(id.span, Failure(added.error()));
    }
    return result;
  }

  decltype(Step::body) body(Template& source) {
    if (const auto& name = source["uses"]) {
      auto uses = parse_action_uses(word_of(name));
      if (!uses) findings_.error(name.span, Failure(uses.error()));
      if (uses && is_pinned_by_commit(*uses)) uses->comment = comment_after(*uses);
      return UsesStep{.uses = std::move(uses).value_or(Uses{}), .with = take(source, "with")};
    }
    if (auto group = take(source, "parallel")) {
      const Span span = group.key_span;
      return ParallelStep{.span = span, .steps = steps(std::move(group))};
    }
    for (const auto* keyword : {"wait", "wait-all", "cancel"}) {
      if (const auto& targets = source[keyword]) return control(keyword, targets);
    }
    return RunStep{.script = take(source, "run"),
                   .shell = take(source, "shell"),
                   .working_directory = take(source, "working-directory")};
  }

  // The YAML parser drops comments, so this looks at the file's text.
  std::string_view comment_after(const Uses& uses) {
    if (lines_.empty()) lines_ = split_lines(findings_.text());
    if (uses.span.line < 1 || uses.span.line > std::ssize(lines_)) return {};
    const auto line = lines_[uses.span.line - 1];
    const size_t mark = line.find('#', line.find(uses.ref));
    return mark == std::string_view::npos ? "" : trim(line.substr(mark + 1));
  }

  ControlStep control(const std::string& keyword, const Template& targets) {
    if (targets.literal == false) {
      findings_.error(targets.span,
                      fail("\"wait-all\" cannot be false").help("leave the value empty, or remove the step"));
    }
    ControlStep result{.keyword = {.text = keyword, .span = targets.key_span}, .targets = words_of(targets)};
    for (const auto& target : result.targets) {
      if (ids_.contains(target.text) && !target.text.starts_with("__")) continue;
      findings_.error(target.span, fail("no earlier step has the id {}", quote(target.text))
                                       .help("set this `id` on the background step"));
    }
    return result;
  }

  Findings& findings_;
  Ids ids_;
  std::vector<std::string_view> lines_;  // Filled on first use.
};

}  // namespace

std::vector<Step> build_steps(Template sequence, Findings& findings) {
  return Builder(findings).steps(std::move(sequence));
}

}  // namespace wheelmill::workflow
