// type-mismatch: reports a value whose type is wrong for the place where it is used.
#include "check/subject.hpp"
#include "expr/evaluate.hpp"
#include "expr/value.hpp"
#include "workflow/schema/shape.hpp"

namespace wheelmill::check {
namespace {

using expr::Node;
using expr::Operation;
using json::Kind;

struct TypeChecker {
  Subject& subject;
  const Site& site;
  const workflow::Embedded& expression;

  TypePointer type(const Node& node) const { return type_of(node, *site.contexts); }
  std::string name(const Node& node) const { return quote(written(expression, node)); }
  Span span(const Node& node) const { return span_of(expression, node); }

  void check_node(const Node& node) const {
    if (node.operation == Operation::call) call(node);
    if (node.operation >= Operation::equal) comparison(node, node.operands[0], node.operands[1]);
    if (node.operation >= Operation::equal) comparison(node, node.operands[1], node.operands[0]);
    if (node.operation == Operation::index) index(node);
  }

  void as_text(const Node& node) const {
    const auto found = type(node);
    if (!found->is_container()) return;
    subject.warning(span(node), fail("{} is {}, so as text it gives only the name of its type", name(node),
                                     json::describe(*found->kind))
                                    .help("select one of its members, or use toJSON() or join()"));
  }

  // Checks an expression that makes up a whole scalar, and so keeps its type.
  void as_value(const workflow::Shape& shape) const {
    const auto& node = expression.tree;
    const auto found = type(node);
    if (shape.anything || shape.condition || !found->kind || found->is(Kind::null)) return;
    // An array is valid as an item of a list, because its items are spliced into the list.
    const bool fits = found->is(Kind::object) ? shape.mapping
                      : found->is(Kind::array)
                          ? shape.item || site.scalar->key_span.line == 0
                          : shape.string || (found->is(Kind::boolean) && shape.boolean) ||
                                (found->is(Kind::number) && shape.number);
    if (fits) return;
    const auto wanted = workflow::wrong_type(shape, json::describe(*found->kind)).error();
    subject.report(found->is_container() ? Severity::error : Severity::warning, span(node),
                   fail("{} in {}", wanted.message, name(node))
                       .help("{}", found->is_container() ? "select one of its members, or use toJSON()"
                                                         : "convert the string with fromJSON()"));
  }

  void index(const Node& node) const {
    const auto key = type(node.operands[1]);
    const auto target = type(node.operands[0]);
    const bool is_odd =
        key->is_container() ||
        (key->is(Kind::number) && node.operands[1].operation == Operation::literal &&
         target->is(Kind::object) && !target->find(json::to_text(node.operands[1].value)) &&
         (target->completeness == Completeness::certain || node.operands[0].operation == Operation::context));
    if (!is_odd) return;
    subject.warning(span(node),
                    fail("{} cannot be indexed with {}", name(node.operands[0]), json::describe(*key->kind))
                        .help("use the name of a property"));
  }

  void comparison(const Node& node, const Node& one, const Node& other) const {
    const auto found = type(one);
    const bool is_order = node.operation >= Operation::less;
    const auto& text = other.value.string();
    if (found->is(Kind::boolean) && !is_order && is_any_of(to_lower(text), "true false")) {
      subject.warning(span(node), fail("{} is a boolean, and never equals the string '{}'", name(one), text)
                                      .help("compare it with {}, without quotes", to_lower(text)));
    } else if (found->is_container() && (is_order || expr::is_truthy(other.value))) {
      subject.warning(span(node),
                      fail("{} is {}, which cannot be compared", name(one), json::describe(*found->kind))
                          .help("compare one of its members, or use contains()"));
    } else if (found->is(Kind::boolean) && is_order) {
      subject.warning(
          span(node),
          fail("{} is a boolean, which cannot be compared with < or >", name(one)).help("use == or !="));
    }
  }

  void call(const Node& node) const {
    if (is_any_of(node.name, "format startsWith endsWith hashFiles fromJSON")) {
      for (const auto& operand : node.operands) as_text(operand);
    }
    if (node.name == "contains" && type(node.operands[0])->is(Kind::object)) as_text(node.operands[0]);
    if (!is_any_of(node.name, "format fromJSON") || !node.operands[0].value.is(Kind::string)) return;

    // Try the call with null for the other arguments. Any failure is then caused by the literal first
    // argument.
    Node trial{.operation = Operation::call, .name = node.name, .operands = {node.operands[0]}};
    trial.operands.resize(node.operands.size());
    if (const auto result = expr::evaluate(trial, {}); !result) {
      subject.error(span(node),
                    Failure(result.error())
                        .help("{}", node.name == "format"
                                        ? "write {0} for the second argument, and {{ for a literal brace"
                                        : "write valid JSON"));
      return;
    }
    for (size_t i = 1; i < node.operands.size(); ++i) {
      const auto& pattern = node.operands[0].value.string();
      if (pattern.contains(fmt::format("{{{}}}", i - 1)) || pattern.contains(fmt::format("{{{}:", i - 1)))
        continue;
      subject.warning(span(node.operands[i]), fail("the format string has no {{{}}} for this argument", i - 1)
                                                  .help("add the placeholder, or remove the argument"));
    }
  }
};

}  // namespace

void check_type_mismatch(Subject& subject) {
  for (const auto& site : subject.sites()) {
    for (const auto& expression : site.scalar->expressions) {
      const TypeChecker checker{subject, site, expression};
      for_each_node(expression.tree, [&](const Node& node) { checker.check_node(node); });
      if (expression.length < site.scalar->text.size()) {
        checker.as_text(expression.tree);
      } else {
        checker.as_value(*site.scalar->shape);
      }
    }
  }
}

}  // namespace wheelmill::check
