#include "store/runs/events.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace wheelmill::store {
namespace {

std::string text_of(const StepStarted& step) { return fmt::format("* {}\n", step.name); }

std::string text_of(const StepFinished& step) {
  if (step.conclusion == Conclusion::success) return {};
  return fmt::format("* {}: {}\n", step.name, name_of(step.conclusion));
}

std::string text_of(const Annotation& annotation) {
  return annotation.repeats_log ? "" : describe(annotation) + "\n";
}

std::string text_of(const WheelAudited& wheel) {
  std::string text;
  for (const auto& [rule, severity, message] : wheel.findings) {
    text += fmt::format("{}: {}: {} [{}]\n", severity, wheel.name, message, rule);
  }
  return text;
}

std::string text_of(const TestsReported& tests) {
  return fmt::format("{}: {}\n", tests.name, describe(tests));
}

std::string text_of(const JobFinished& job) {
  auto text = fmt::format("= {}", name_of(job.conclusion));
  if (job.seconds > 0) text += " in " + format_duration(job.seconds);
  if (!job.kept_from.empty()) text += ", kept from run " + job.kept_from;
  return job.reason.empty() ? text + "\n" : fmt::format("{}: {}\n", text, job.reason);
}

std::string text_of(const auto& /*other*/) { return {}; }

}  // namespace

std::string_view name_of(Conclusion conclusion) {
  switch (conclusion) {
    case Conclusion::success: return "success";
    case Conclusion::failure: return "failure";
    case Conclusion::cancelled: return "cancelled";
    case Conclusion::skipped: break;
  }
  return "skipped";
}

json::Value join_matrices(const json::Value& outer, const json::Value& inner) {
  if (outer.object().empty()) return inner;
  auto joined = outer.object();
  for (auto [name, value] : inner.object()) {
    while (joined.find(name) != nullptr) name += "'";
    joined.set(std::move(name), std::move(value));
  }
  return joined;
}

std::string describe(const Annotation& annotation) {
  std::string place = annotation.file;
  if (!place.empty() && annotation.line > 0) place += fmt::format(":{}", annotation.line);
  if (!place.empty() && annotation.column > 0) place += fmt::format(":{}", annotation.column);
  Strings parts{annotation.level, place, annotation.title, annotation.message};
  std::erase(parts, "");
  return join(parts, ": ");
}

std::string describe(const StepReplaced& replaced) {
  const auto what =
      replaced.index == 0 ? "the job" : fmt::format("step {}, \"{}\",", replaced.index, replaced.step);
  return fmt::format("{}: {} is {}{}{}", replaced.job_id, what, replaced.skipped ? "skipped" : "replaced",
                     replaced.reason.empty() ? "" : ": ", replaced.reason);
}

std::string describe(const TestsReported& tests) {
  return fmt::format("{} passed, {} failed, {} skipped", tests.passed, tests.failed, tests.skipped);
}

std::string log_text(const Event& event) {
  return std::visit([](const auto& typed) { return text_of(typed); }, event);
}

const JobNumber* job_of(const Event& event) {
  return std::visit(
      [](const auto& typed) -> const JobNumber* {
        if constexpr (requires { typed.job; }) return &typed.job;
        return nullptr;
      },
      event);
}

}  // namespace wheelmill::store
