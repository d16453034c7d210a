// duplicate-value: reports a value that appears twice in a matrix axis, which creates identical cells.
#include <set>

#include "check/subject.hpp"
#include "json/json.hpp"

namespace wheelmill::check {

void check_duplicate_value(Subject& subject) {
  for (const auto& job : subject.workflow.jobs) {
    for (const auto& axis : job.strategy["matrix"].entries) {
      if (is_any_of(axis.key.text, "include exclude")) continue;
      std::set<std::string> seen;
      for (const auto& item : axis.value.items) {
        if (!item.is_valid || has_expression(item)) continue;
        const auto text = json::to_json(evaluate(item, {}).value_or(json::Value()));
        if (seen.insert(text).second) continue;
        subject.warning(item.span,
                        fail("the matrix key {} has this value twice", quote(axis.key.text))
                            .help("{}", item.literal.is(json::Kind::number) && text.contains('.')
                                            ? "remove one, or put versions in quotes: YAML reads 3.10 as 3.1"
                                            : "remove one: the two values create identical cells"));
      }
    }
  }
}

}  // namespace wheelmill::check
