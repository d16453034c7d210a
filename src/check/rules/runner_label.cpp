// runner-label: reports a runner label that is unknown or retired, and labels that no single runner has
// together.
#include <algorithm>
#include <set>

#include "check/subject.hpp"
#include "plan/pattern.hpp"

namespace wheelmill::check {
namespace {

const Strings& hosted_labels() {
  static const Strings labels = [] {
    const auto words = split_words(
        "ubuntu-latest ubuntu-slim ubuntu-24.04 ubuntu-24.04-arm ubuntu-22.04 ubuntu-22.04-arm "
        "windows-latest "
        "windows-2025 windows-2025-vs2026 windows-2022 windows-11-arm macos-latest macos-latest-large "
        "macos-latest-xlarge macos-26 macos-26-intel macos-26-large macos-26-xlarge macos-15 macos-15-intel "
        "macos-15-large macos-15-xlarge macos-14 macos-14-large macos-14-xlarge");
    return Strings(words.begin(), words.end());
  }();
  return labels;
}

bool is_hosted(std::string_view label) { return std::ranges::count(hosted_labels(), label) > 0; }

bool is_retired_label(std::string_view label) {
  for (const std::string_view size : {"-xlarge", "-large", "-xl"}) {
    if (label.starts_with("macos") && label.ends_with(size)) label.remove_suffix(size.size());
  }
  return is_any_of(
      label,
      "ubuntu-20.04 ubuntu-18.04 ubuntu-16.04 windows-2019 windows-2016 macos-13 macos-12 macos-11 "
      "macos-11.0 macos-10.15 macos-10.14 macos-10.13");
}

// Returns true if the label may be an image that is newer than our list, or a custom name for a larger GitHub
// runner.
bool may_be_hosted(std::string_view label) {
  if (std::ranges::any_of(hosted_labels(), [&](const auto& known) { return label.starts_with(known + "-"); }))
    return true;
  const auto system = label.substr(0, label.find('-'));
  const auto rest = label.substr(std::min(system.size() + 1, label.size()));
  const auto number = parse_integer(digits_at(rest)).value_or(0);
  return (system == "ubuntu" && number > 24 && rest.contains('.')) || (system == "macos" && number > 26) ||
         (system == "windows" && (number > 2025 || number == 11 || number == 12));
}

std::optional<Failure> problem_in_runner_label(const std::string& label, bool is_self_hosted,
                                               const Options& options) {
  const auto lower = to_lower(label);
  const auto is_own = [&](const std::string& pattern) {
    return plan::matches_pattern(to_lower(pattern), lower);
  };
  if (is_hosted(lower) || is_any_of(lower, "self-hosted linux windows macos x64 arm arm64") ||
      std::ranges::any_of(options.labels, is_own)) {
    return std::nullopt;
  }
  constexpr std::string_view if_own =
      "if this is your own runner, add it to `labels` under [check] in wheelmill.toml";
  if (!is_self_hosted && is_retired_label(lower)) {
    return fail("GitHub has retired the runner {}", quote(label))
        .help("use {}-latest; {}", lower.substr(0, lower.find('-')), if_own);
  }
  if (may_be_hosted(lower)) return std::nullopt;
  static const Strings near_misses{"self-hosted"};
  const auto* guess = closest(lower, is_self_hosted ? near_misses : hosted_labels());
  if (!guess && !is_self_hosted) guess = closest(lower, near_misses);
  if (!guess && lower == "linux-latest") guess = &hosted_labels().front();
  if (!guess && !options.labels_are_complete) return std::nullopt;
  return fail("no runner is known to have the label {}", quote(label))
      .help("{}{}", guess ? fmt::format("did you mean {}? Or, ", quote(*guess)) : "", if_own);
}

// Finds a value in the matrix, so that a runner label from the matrix is reported where it is written.
const Template* find_scalar(const Template& source, const std::string& text) {
  if (source.form == Form::literal && source.text == text) return &source;
  for (const auto& item : source.items) {
    if (const auto* found = find_scalar(item, text)) return found;
  }
  for (const auto& entry : source.entries) {
    if (const auto* found = entry.key.text == "exclude" ? nullptr : find_scalar(entry.value, text))
      return found;
  }
  return nullptr;
}

void check_cell_runner_labels(Subject& subject, const workflow::Job& job, const Cell& cell,
                              std::set<std::string>& seen) {
  const auto labels = labels_of(job, cell);
  const bool is_self_hosted = job.runs_on["group"] || std::ranges::any_of(labels, [](const auto& label) {
                                return equal_ignoring_case(label.first, "self-hosted");
                              });
  const std::string* first_hosted = nullptr;
  for (const auto& [label, source] : labels) {
    if (is_hosted(to_lower(label)) && !is_self_hosted) {
      if (first_hosted && os_of_label(*first_hosted) != os_of_label(label)) {
        subject.error(
            source->span,
            fail("no runner is both {} and {}", quote(*first_hosted), quote(label))
                .help("one runner must have all the labels; use a matrix to run on several systems"));
      }
      first_hosted = first_hosted ? first_hosted : &label;
    }
    if (!seen.insert(label).second) continue;
    if (auto problem = problem_in_runner_label(label, is_self_hosted, subject.options)) {
      const auto* in_matrix =
          source->form == Form::literal ? nullptr : find_scalar(job.strategy["matrix"], label);
      subject.warning((in_matrix ? in_matrix : source)->span, std::move(*problem));
    }
  }
}

}  // namespace

void check_runner_label(Subject& subject) {
  for (const auto& job : subject.jobs) {
    std::set<std::string> seen;
    for (const auto& cell : job.cells) check_cell_runner_labels(subject, *job.job, cell, seen);
  }
}

}  // namespace wheelmill::check
