#include "workflow/model/call.hpp"

#include <algorithm>

#include "base/suggestions.hpp"
#include "base/text.hpp"
#include "workflow/schema/shape.hpp"

namespace wheelmill::workflow {
namespace {

enum class Access { none, read, write };

Access access_to(const Template& permissions, std::string_view scope) {
  const auto& level = permissions.form == Form::mapping ? permissions[scope].text : permissions.text;
  if (level.starts_with("write")) return Access::write;
  // Some scopes, such as id-token, have no read level, so read-all gives no access to them.
  const bool can_be_read = fit_scalar(*value_shape(*permissions.shape, scope), "read").has_value();
  return level.starts_with("read") && can_be_read ? Access::read : Access::none;
}

Strings scopes_beyond(const Template& wanted, const Template& granted) {
  Strings scopes;
  if (!wanted || !granted) return scopes;
  for (const auto& scope : wanted.shape->properties) {
    const bool can_be_written = fit_scalar(*scope.shape, "write").has_value();
    const auto needed = std::min(access_to(wanted, scope.key), can_be_written ? Access::write : Access::read);
    if (needed > access_to(granted, scope.key)) scopes.emplace_back(scope.key);
  }
  return scopes;
}

class Checker {
 public:
  Checker(const Workflow& caller, const Job& job) : file_(caller.file), job_(job) {}

  std::vector<Error> check(const Template& granted, const Workflow& callee) && {
    const auto& call = *job_.call;
    const auto* trigger = find_trigger(callee, "workflow_call");
    if (!trigger) {
      report(call.uses.span, fail("{} cannot be called", quote(call.uses.text))
                                 .help("add workflow_call to the `on` key of that workflow"));
      return std::move(errors_);
    }
    check_names(call.with, trigger->inputs, "input");
    check_types(call.with, trigger->inputs);
    if (call.secrets.form != Form::literal) check_names(call.secrets, trigger->secrets, "secret");
    check_permissions(callee.permissions, granted, "the called workflow");
    for (const auto& nested : callee.jobs) {
      check_permissions(nested.permissions, granted, "the called job " + quote(nested.id));
    }
    return std::move(errors_);
  }

 private:
  template <class Parameter>
  void check_names(const Template& given, const std::vector<Parameter>& declared, std::string_view noun) {
    json::Object passed;
    for (const auto& entry : given.entries) passed.set(entry.key.text, true);
    json::Object known;
    Strings names;
    for (const auto& parameter : declared) {
      const auto& name = names.emplace_back(parameter.name.text);
      known.set(name, true);
      if (!parameter.required || passed.find(name)) continue;
      report(job_.call->uses.span,
             fail("the called workflow requires the {} {}", noun, quote(name)).help("pass it from this job"));
    }
    for (const auto& entry : given.entries) {
      if (known.find(entry.key.text)) continue;
      report(entry.key.span, fail("the called workflow has no {} called {}", noun, quote(entry.key.text))
                                 .help("{}", offer_choices(entry.key.text, names, fmt::format("{}s", noun))));
    }
  }

  void check_types(const Template& given, const std::vector<Input>& declared) {
    for (const auto& entry : given.entries) {
      for (const auto& input : declared) {
        if (entry.value.form != Form::literal || !equal_ignoring_case(input.name.text, entry.key.text))
          continue;
        if (auto fits = check_input_type(input, entry.value.literal); !fits)
          report(entry.value.span, Failure(fits.error()));
      }
    }
  }

  void check_permissions(const Template& wanted, const Template& granted, const std::string& who) {
    const auto scopes = scopes_beyond(wanted, granted);
    if (scopes.empty()) return;
    report(job_.span,
           fail("{} requests more access to {} than job {} has", who, list_of(scopes), quote(job_.id))
               .help("grant the access in this job's `permissions`"));
  }

  void report(Span span, Failure failure) {
    errors_.push_back(std::move(failure).at(span).in(file_).error());
  }

  const std::string& file_;
  const Job& job_;
  std::vector<Error> errors_;
};

}  // namespace

const Template& permissions_of(const Workflow& workflow, const Job& job, const Template& from_caller) {
  if (job.permissions) return job.permissions;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the result refers to an argument.
  return workflow.permissions ? workflow.permissions : from_caller;
}

Result<> check_input_type(const Input& input, const json::Value& value) {
  const Shape shape{.boolean = input.type == InputType::boolean,
                    .number = input.type == InputType::number,
                    .string = input.type == InputType::string};
  TRY(fit_scalar(shape, value));
  return {};
}

std::vector<Error> check_call(const Workflow& caller, const Job& job, const Template& granted,
                              const Workflow& callee) {
  return Checker(caller, job).check(granted, callee);
}

}  // namespace wheelmill::workflow
