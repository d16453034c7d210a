// mikepenz/action-junit-report. The real action posts the results as a GitHub check. Here they go to the
// run's summary.
#include "actions/builtins.hpp"
#include "actions/step.hpp"
#include "actions/testing/junit.hpp"
#include "base/files.hpp"

namespace wheelmill::actions {
namespace {

constexpr size_t max_test_report_bytes = size_t{512} << 20;
constexpr size_t max_failures_kept = 200;
constexpr size_t max_test_message_bytes = 4000;

bool is_on(const Step& step, std::string_view input) { return step.input(input) == "true"; }

// Returns the value of an input that has either one line for each report or one line for all reports.
std::string line_for_report(const Step& step, std::string_view input, size_t report) {
  const auto text = step.input(input);
  const auto lines = split_lines(text);
  return lines.empty() ? "" : std::string(trim(lines[std::min(report, lines.size() - 1)]));
}

Result<std::vector<TestCase>> read_test_file(Step& step, const std::string& file) {
  std::string xml;
  const std::stop_source too_large;
  const std::stop_callback on_stop(step.stop(), [&] { too_large.request_stop(); });
  const auto keep = [&](std::string_view piece) {
    if (xml.size() <= max_test_report_bytes) xml += piece;
    if (xml.size() > max_test_report_bytes) too_large.request_stop();
  };
  const auto read = step.job().stream_file(file, keep, too_large.get_token());
  if (xml.size() > max_test_report_bytes) return fail("the test report is larger than 512 MiB");
  TRY(read);
  return parse_junit(xml);
}

Result<std::vector<TestCase>> read_tests(Step& step, const std::string& patterns) {
  std::vector<TestCase> tests;
  const auto files = TRY(step.find_files(patterns));
  if (files.empty()) step.warn(fmt::format("no test report matches {}", patterns));
  for (const auto& file : files) {
    auto found = read_test_file(step, file);
    if (found) {
      std::ranges::move(*found, std::back_inserter(tests));
      continue;
    }
    const auto& error = found.error();
    if (is_on(step, "fail_on_parse_error") || step.stop().stop_requested()) return Failure(error).in(file);
    step.annotate({.level = "error",
                   .message = error.message,
                   .file = file,
                   .line = error.span.line,
                   .from_step = true});
  }
  return tests;
}

store::TestsReported summarise_tests(const Step& step, const std::vector<TestCase>& tests, size_t report) {
  store::TestsReported sum{.name = line_for_report(step, "check_name", report)};
  const auto prefix = line_for_report(step, "test_files_prefix", report);
  for (const auto& test : tests) {
    using enum TestCase::Outcome;
    ++(test.outcome == passed ? sum.passed : test.outcome == failed ? sum.failed : sum.skipped);
    sum.seconds += test.seconds;
    if (test.outcome != failed || sum.failures.size() == max_failures_kept) continue;
    auto file = replace_all(test.file, step.place().workspace + "/", "");
    // Truncate at the end of a line. A secret that was cut in two would escape masking.
    const auto message = test.message.size() <= max_test_message_bytes
                             ? test.message
                             : test.message.substr(0, test.message.find('\n', max_test_message_bytes));
    const auto name = test.class_name.empty() ? test.name : test.class_name + "." + test.name;
    sum.failures.push_back({step.mask(name), step.mask(message),
                            file.empty() || prefix.empty() ? file : join_path(prefix, file), test.line});
  }
  return sum;
}

std::string html_row(const Strings& cells, std::string_view tag = "td") {
  std::string row;
  for (const auto& cell : cells) {
    row += fmt::format("<{0}>{1}</{0}>", tag,
                       replace_all(replace_all(replace_all(cell, "&", "&amp;"), "<", "&lt;"), "\n", "<br>"));
  }
  return "<tr>" + row + "</tr>";
}

void annotate_failures(Step& step, const store::TestsReported& sum) {
  if (is_on(step, "skip_annotations") || step.input("check_annotations") == "false") return;
  auto left = parse_integer(step.input("annotations_limit")).value_or(-1);
  for (const auto& [name, message, file, line] : sum.failures) {
    if (left-- == 0) break;
    step.annotate(
        {.level = "error", .message = message, .title = name, .file = file, .line = line, .from_step = true});
  }
}

Result<> run_junit_report(Step& step) {
  store::TestsReported all;
  size_t retried = 0;
  auto totals = html_row({"Report", "Tests", "Passed", "Skipped", "Failed"}, "th");
  std::string details;
  const auto patterns = step.input("report_paths");
  size_t report = 0;
  for (const auto line : split_lines(patterns)) {
    if (trim(line).empty()) continue;
    auto tests = TRY(read_tests(step, std::string(trim(line))));
    if (is_on(step, "check_retries")) retried += merge_retries(tests);
    const auto sum = summarise_tests(step, tests, report++);
    annotate_failures(step, sum);
    step.report_tests(sum);
    all = {.passed = all.passed + sum.passed,
           .failed = all.failed + sum.failed,
           .skipped = all.skipped + sum.skipped,
           .seconds = all.seconds + sum.seconds};
    totals += html_row({sum.name, std::to_string(tests.size()), std::to_string(sum.passed),
                        std::to_string(sum.skipped), std::to_string(sum.failed)});
    for (const auto& test : sum.failures) details += html_row({test.name, test.message});
  }

  const auto total = all.passed + all.failed + all.skipped;
  const auto table = [](const std::string& rows) {
    return rows.empty() ? "" : "<table>" + rows + "</table>";
  };
  for (const auto& [name, count] : {std::pair{"total", total},
                                    {"passed", all.passed},
                                    {"skipped", all.skipped},
                                    {"failed", all.failed},
                                    {"retried", retried}})
    step.set_output(name, std::to_string(count));
  step.set_output("time", fmt::format("{:g}", all.seconds));
  step.set_output("summary", table(totals));
  step.set_output("detailed_summary", table(details));
  if (is_on(step, "job_summary"))
    step.add_summary(
        fmt::format("{}\n\n{}\n\n{}\n", step.input("job_summary_text"), table(totals), table(details)));

  if (total == 0 && is_on(step, "require_tests")) return fail("no test results were found");
  if (all.passed == 0 && is_on(step, "require_passed_tests")) return fail("no test passed");
  if (all.failed > 0 && is_on(step, "fail_on_failure"))
    return fail("{} failed", count_of(all.failed, "test"));
  return {};
}

}  // namespace

Implementation junit_report() { return {.run = run_junit_report}; }

}  // namespace wheelmill::actions
