#include "check/output/formats.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/unicode.hpp"
#include "check/rules.hpp"
#include "check/source_text.hpp"
#include "json/json.hpp"

namespace wheelmill::check {
namespace {

using json::Array;
using json::Object;
using json::Value;

// Replaces control characters with spaces. A YAML escape can put any character into a message, and it must
// not control the terminal.
std::string on_one_line(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](char c) { return (c >= 0 && c < ' ') || c == '\x7f'; }, ' ');
  return result;
}

// Shows the source line with the span underlined. A long line is cut to the part around the span.
std::string excerpt_of(SourceText& source, Span span) {
  constexpr int widest = 200;
  constexpr int lead = 60;
  auto line = source.line(span.line);
  if (line.empty()) return {};
  const int skipped = span.column > widest - lead ? span.column - 1 - lead : 0;
  line.remove_prefix(source.from({span.line, skipped + 1}).data() - line.data());
  const auto shown = first_characters(line, widest);
  const std::string_view gap = skipped > 0 ? "..." : "";
  const int start = span.column - 1 - skipped;
  return fmt::format("{0} | {1}{2}{3}\n{4} | {5}{6}\n", span.line, gap, on_one_line(shown),
                     shown.size() < line.size() ? "..." : "",
                     std::string(std::to_string(span.line).size(), ' '), std::string(gap.size() + start, ' '),
                     std::string(std::clamp(span.length, 1, widest - start), '^'));
}

std::string with_help(const Finding& finding) {
  return finding.help.empty() ? finding.message : fmt::format("{}\nhelp: {}", finding.message, finding.help);
}

Value sarif_text(std::string_view text) { return Object{{"text", text}}; }

Value sarif_region(Span span) {
  return Object{
      {"startLine", span.line}, {"startColumn", span.column}, {"endColumn", span.column + span.length}};
}

Value sarif_artifact(std::string_view file) {
  Strings names;
  for (const auto name : split(file, '/')) names.push_back(to_percent_encoded(name));
  return Object{{"uri", (file.starts_with('/') ? "file://" : "") + join(names, "/")}};
}

Value sarif_result(const Finding& finding, const Value& artifact) {
  const Object location{{"artifactLocation", artifact}, {"region", sarif_region(finding.span)}};
  // Braces must be doubled, because SARIF treats them as placeholders.
  const auto text = replace_all(replace_all(with_help(finding), "{", "{{"), "}", "}}");
  Object result{{"ruleId", finding.rule},
                {"ruleIndex", std::ranges::find(all_rules(), finding.rule, &Rule::id) - all_rules().begin()},
                {"level", name_of(finding.severity)},
                {"message", sarif_text(text)},
                {"locations", Array{Object{{"physicalLocation", location}}}}};
  if (finding.fix.empty()) return result;
  Array replacements;
  for (const auto& edit : finding.fix) {
    replacements.emplace_back(
        Object{{"deletedRegion", sarif_region(edit.span)}, {"insertedContent", sarif_text(edit.text)}});
  }
  const Object change{{"artifactLocation", artifact}, {"replacements", replacements}};
  result.set("fixes", Array{Object{{"artifactChanges", Array{change}}}});
  return result;
}

std::string command_data(std::string_view text) {
  return replace_all(replace_all(replace_all(text, "%", "%25"), "\r", "%0D"), "\n", "%0A");
}

std::string command_property(std::string_view text) {
  return replace_all(replace_all(command_data(text), ":", "%3A"), ",", "%2C");
}

}  // namespace

std::string format_text(const FileReport& report) {
  SourceText source(report.text);
  std::string text;
  for (const auto& finding : report.findings) {
    text += fmt::format("{}: {} [{}]\n  --> {}:{}:{}\n{}", name_of(finding.severity),
                        on_one_line(finding.message), finding.rule, on_one_line(report.file),
                        finding.span.line, finding.span.column, excerpt_of(source, finding.span));
    text += finding.help.empty() ? "\n" : fmt::format("help: {}\n\n", on_one_line(finding.help));
  }
  return text;
}

std::string format_summary(const std::vector<FileReport>& reports) {
  size_t errors = 0;
  size_t warnings = 0;
  size_t fixable = 0;
  for (const auto& report : reports) {
    for (const auto& finding : report.findings) {
      ++(finding.severity == Severity::error ? errors : warnings);
      fixable += finding.fix.empty() ? 0 : 1;
    }
  }
  const auto files = count_of(reports.size(), "file");
  if (errors + warnings == 0) return fmt::format("No findings in {}\n", files);
  return fmt::format("{} and {} in {}{}\n", count_of(errors, "error"), count_of(warnings, "warning"), files,
                     fixable > 0 ? fmt::format("; --fix can fix {}", fixable) : "");
}

std::string format_json(const std::vector<FileReport>& reports) {
  Array findings;
  for (const auto& report : reports) {
    for (const auto& finding : report.findings) {
      findings.emplace_back(Object{{"file", report.file},
                                   {"line", finding.span.line},
                                   {"column", finding.span.column},
                                   {"rule", finding.rule},
                                   {"severity", name_of(finding.severity)},
                                   {"message", finding.message},
                                   {"help", finding.help},
                                   {"fixable", !finding.fix.empty()}});
    }
  }
  return json::to_json(Object{{"findings", std::move(findings)}}, json::JsonStyle::pretty) + "\n";
}

std::string format_sarif(const std::vector<FileReport>& reports) {
  Array rules;
  for (const auto& rule : all_rules()) {
    rules.emplace_back(Object{{"id", rule.id}, {"shortDescription", sarif_text(rule.summary)}});
  }
  Array results;
  for (const auto& report : reports) {
    const auto artifact = sarif_artifact(report.file);
    for (const auto& finding : report.findings) results.push_back(sarif_result(finding, artifact));
  }
  const Object driver{{"name", "wheelmill"}, {"version", WHEELMILL_VERSION}, {"rules", std::move(rules)}};
  const Object run{{"tool", Object{{"driver", driver}}},
                   {"columnKind", "unicodeCodePoints"},
                   {"results", std::move(results)}};
  const Object log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                   {"version", "2.1.0"},
                   {"runs", Array{run}}};
  return json::to_json(log, json::JsonStyle::pretty) + "\n";
}

std::string format_github(const std::vector<FileReport>& reports) {
  std::string text;
  for (const auto& report : reports) {
    for (const auto& finding : report.findings) {
      const auto& span = finding.span;
      text += fmt::format("::{} file={},line={},col={},endColumn={},title={}::{}\n",
                          name_of(finding.severity), command_property(report.file), span.line, span.column,
                          span.column + std::max(span.length, 1) - 1, finding.rule,
                          command_data(with_help(finding)));
    }
  }
  return text;
}

}  // namespace wheelmill::check
