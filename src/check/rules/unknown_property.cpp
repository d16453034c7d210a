// unknown-property: reports a property that the context does not have. GitHub silently evaluates it to an
// empty value.
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

// Larger objects get no spelling suggestion, because comparing with every member is slow if there are many
// findings.
constexpr size_t max_choices = 300;

std::string advice_on_member(const Type& target, const std::string& name, const Site& site) {
  if (target.find(name)) return "that step has not run yet; move it before this step";
  if (target.members.size() > max_choices) return "check the spelling";
  Strings names;
  for (const auto& [key, member] : target.members) {
    if (member.ready_at <= site.steps_done) names.push_back(member.name);
  }
  if (target.members_noun == "needs") {
    return names.empty() ? "add that job to this job's `needs`" : "it needs " + list_of(names);
  }
  if (target.completeness == Completeness::loose && !closest(name, names)) return {};
  return offer_choices(name, names, target.members_noun.empty() ? "properties" : target.members_noun);
}

void check_property(Subject& subject, const Site& site, const workflow::Embedded& expression,
                    const expr::Node& node) {
  if (node.operation != expr::Operation::index || !node.operands[1].value.is(json::Kind::string)) return;
  const auto& name = node.operands[1].value.string();
  auto target = type_of(node.operands[0], *site.contexts);
  if (target->is_filtered) target = target->others;
  const auto* member = target->find(name);
  if (!target->kind || target->is(json::Kind::null) || (member && member->ready_at <= site.steps_done))
    return;

  const auto owner = quote(written(expression, node.operands[0]));
  if (!target->is(json::Kind::object)) {
    if (target->is(json::Kind::array) && parse_integer(name)) return;
    subject.error(span_of(expression, node),
                  fail("{} is {}, and has no property {}", owner, json::describe(*target->kind), quote(name))
                      .help("{}", target->is(json::Kind::array)
                                      ? "read the property of each item with .*.NAME"
                                      : "if the value contains JSON, parse it with fromJSON()"));
    return;
  }
  if (target->completeness == Completeness::open) return;
  const auto advice = advice_on_member(*target, name, site);
  if (advice.empty() || (target->completeness == Completeness::loose && target->members.size() > max_choices))
    return;
  subject.report(target->completeness == Completeness::certain ? Severity::error : Severity::warning,
                 span_of(expression, node),
                 fail("{} {}",
                      target->unknown_member_message.empty() ? owner + " has no property"
                                                             : target->unknown_member_message,
                      quote(name))
                     .help("{}", advice));
}

}  // namespace

void check_unknown_property(Subject& subject) {
  for (const auto& site : subject.sites()) {
    for (const auto& expression : site.scalar->expressions) {
      for_each_node(expression.tree,
                    [&](const expr::Node& node) { check_property(subject, site, expression, node); });
    }
  }
}

}  // namespace wheelmill::check
