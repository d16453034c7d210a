#include "workflow/schema/job_rules.hpp"

#include "base/suggestions.hpp"
#include "base/text.hpp"

namespace wheelmill::workflow {
namespace {

// A spelling suggestion compares a key with every axis, which is slow, so the number of errors is limited.
constexpr size_t max_errors = 100;

// Chooses the position for an error: the key's own value if the file spells it out, otherwise the expression
// that produced the whole mapping.
const Template& part_or_whole(const Template& whole, std::string_view key) {
  const auto& part = whole[key];
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the result refers into the workflow.
  return part ? part : whole;
}

const Template& item_or_whole(const Template& whole, size_t index, size_t count) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the result refers into the workflow.
  return whole.items.size() == count ? whole.items[index] : whole;
}

}  // namespace

std::vector<Error> check_matrix(const Template& source, const json::Value& matrix) {
  std::vector<Error> errors;
  const auto report = [&](const Template& place, Failure failure) {
    errors.push_back(error_at(place, std::move(failure)).error());
  };

  Strings axes;
  for (const auto& [key, values] : matrix.object()) {
    if (key == "include" || key == "exclude") continue;
    axes.push_back(key);
    if (!values.array().empty() || errors.size() >= max_errors) continue;
    report(part_or_whole(source, key),
           fail("the matrix key {} has no values", quote(key))
               .help("add a value, or use `if` to skip the job when the list is empty"));
  }
  if (axes.empty() && matrix["include"].array().empty()) {
    report(source, fail("the matrix is empty").help("add a key with values, or skip the job with `if`"));
  }

  for (const std::string_view list : {"include", "exclude"}) {
    const auto& entries = matrix[list].array();
    const auto& written = part_or_whole(source, list);
    for (size_t i = 0; i < entries.size() && errors.size() < max_errors; ++i) {
      const auto& place = item_or_whole(written, i, entries.size());
      if (entries[i].object().empty())
        report(place, fail("an entry of `{}` is empty", list).help("remove the entry"));
      for (const auto& [key, value] : entries[i].object()) {
        if (list == "include" || matrix.object().find(key) || errors.size() >= max_errors) continue;
        report(part_or_whole(place, key),
               fail("`exclude` names {}, which the matrix does not have", quote(key))
                   .help("{}", offer_choices(key, axes, "matrix keys")));
      }
    }
  }
  return errors;
}

Result<> check_runner_group(const Template& source, const json::Value& group) {
  const auto parts = split(group.string(), '/');
  const auto owner = parts[0];
  const bool has_owner = owner == "org" || owner == "organization" || owner == "ent" || owner == "enterprise";
  if (parts.size() == 1 || (parts.size() == 2 && has_owner && !parts[1].empty())) return {};
  return error_at(source, fail("{} is not a valid runner group", quote(group.string()))
                              .help("write NAME, organization/NAME or enterprise/NAME"));
}

}  // namespace wheelmill::workflow
