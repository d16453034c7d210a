#include "compile/record.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::compile {
namespace {

constexpr std::array<std::string_view, 4> outcome_names = {"compiled", "reused", "uncached", "failed"};

// Replaces the characters that would break the line's format. The text is only shown to people, so the
// originals need not be restored.
std::string one_field(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  return text;
}

std::optional<Record> parse_record(std::string_view line) {
  const auto fields = split(line, '\t');
  if (fields.size() != 10) return std::nullopt;
  const auto* const outcome = std::ranges::find(outcome_names, fields[0]);
  const auto spent = parse_integer(fields[1]).value_or(-1);
  const auto compile = parse_integer(fields[2]).value_or(-1);
  const auto peak = parse_integer(fields[6]).value_or(-1);
  const auto object = parse_integer(fields[7]).value_or(-1);
  if (outcome == outcome_names.end() || std::min({spent, compile, peak, object}) < 0) return std::nullopt;
  return Record{.outcome = static_cast<Outcome>(outcome - outcome_names.begin()),
                .source = std::string(fields[4]),
                .reason = std::string(fields[5]),
                .milliseconds = static_cast<uint64_t>(spent),
                .compile_milliseconds = static_cast<uint64_t>(compile),
                .reads_python = fields[3] == "python",
                .peak_bytes = static_cast<uint64_t>(peak),
                .object_bytes = static_cast<uint64_t>(object),
                .failed_verification = fields[8] == "differs",
                .is_remote_hit = fields[9] == "remote"};
}

}  // namespace

std::string format_record(const Record& record) {
  return fmt::format(
      "{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", outcome_names.at(static_cast<size_t>(record.outcome)),
      record.milliseconds, record.compile_milliseconds, record.reads_python ? "python" : "-",
      one_field(record.source), one_field(record.reason), record.peak_bytes, record.object_bytes,
      record.failed_verification ? "differs" : "-", record.is_remote_hit ? "remote" : "-");
}

std::vector<Record> parse_records(std::string_view log) {
  std::vector<Record> records;
  for (const auto line : split(log.substr(0, log.rfind('\n') + 1), '\n')) {
    if (auto record = parse_record(line)) records.push_back(std::move(*record));
  }
  return records;
}

}  // namespace wheelmill::compile
