// float-version: reports an unquoted version that loses a trailing zero. YAML reads 3.10 as the number 3.1.
#include <algorithm>

#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

void check_number(Subject& subject, std::string_view text, Span span, std::string_view key,
                  bool is_in_matrix) {
  const size_t dot = text.find('.');
  if (dot == std::string_view::npos || !text.ends_with('0') || digits_at(text).size() != dot || dot == 0 ||
      digits_at(text.substr(dot + 1)).size() != text.size() - dot - 1 || subject.source.at(span) != text) {
    return;
  }
  const auto name = to_lower(key);
  const bool is_gpu = contains_any(name, "cuda torch rocm arch") || is_any_of(name, "cu sm");
  const bool is_version = is_gpu || contains_any(name, "version python") || name.ends_with("ver") ||
                          is_any_of(name, "py pypy go node ruby php perl rust gcc clang llvm numpy tag ref");
  // 12.0 becomes 12, which most tools treat as the same version. 3.10 becomes 3.1, which is a different
  // version.
  const bool changes = text.find_first_not_of('0', dot + 1) != std::string_view::npos;
  const bool looks_like_one =
      text == "3.10" || (is_in_matrix && text[0] != '0' && text.size() - dot == 3 && text[dot + 1] <= '2');
  if (!(changes ? is_version || looks_like_one : is_gpu)) return;
  subject
      .report(changes && is_version ? Severity::error : Severity::warning, span,
              fail("without quotes, {} is the number {}", text, json::to_text(json::to_number(text)))
                  .help("write \"{}\"", text))
      .fix = {{span, fmt::format("\"{}\"", text)}};
}

void check_numbers(Subject& subject, const Template& source, std::string_view key,
                   bool is_in_matrix = false) {
  if (source.form == Form::literal) check_number(subject, source.text, source.span, key, is_in_matrix);
  for (const auto& item : source.items) check_numbers(subject, item, key, is_in_matrix);
  for (const auto& entry : source.entries) check_numbers(subject, entry.value, entry.key.text, is_in_matrix);
}

}  // namespace

void check_float_version(Subject& subject) {
  check_numbers(subject, subject.workflow.env, "");
  for (const auto& trigger : subject.workflow.triggers) {
    for (const auto& input : trigger.inputs) {
      if (input.type == workflow::InputType::number) continue;
      check_numbers(subject, input.default_value, input.name.text);
      for (const auto& option : input.options)
        check_number(subject, option.text, option.span, input.name.text, false);
    }
  }
  if (subject.outline.action) {
    for (const auto& input : subject.outline.action->inputs)
      check_numbers(subject, input.default_value, input.name.text);
  }
  for (const auto& job : subject.jobs) {
    check_numbers(subject, job.job->strategy["matrix"], "", true);
    check_numbers(subject, job.job->env, "");
    if (job.job->call) check_numbers(subject, job.job->call->with, "");
    for (const auto& step : job.steps) {
      check_numbers(subject, step.step->env, "");
      if (step.action) check_numbers(subject, step.action->with, "");
    }
  }
}

}  // namespace wheelmill::check
