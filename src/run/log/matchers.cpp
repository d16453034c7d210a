#include "run/log/matchers.hpp"

#include <pcre2.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "json/json.hpp"

namespace wheelmill::run {
namespace {

constexpr std::array problem_parts{"file", "fromPath", "line", "column", "severity", "code", "message"};

// This limit stops a pattern with heavy backtracking from blocking the log.
constexpr std::string_view pattern_settings = "(*LIMIT_MATCH=200000)";

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::optional<store::Annotation> annotation_from(const StringMap& parts) {
  const auto level = to_lower(value_or(parts, "severity", "error"));
  const auto message = value_or(parts, "message");
  if (trim(message).empty() || (level != "error" && level != "warning" && level != "notice"))
    return std::nullopt;
  auto file = value_or(parts, "file");
  if (!file.empty()) file = normal_path(join_path(parent_path(value_or(parts, "fromPath")), file));
  const auto number = [&](const char* name) {
    return static_cast<int>(parse_integer(value_or(parts, name)).value_or(0));
  };
  return store::Annotation{0,    level,          message,         value_or(parts, "code"),
                           file, number("line"), number("column")};
}

}  // namespace

struct Matchers::Pattern {
  std::shared_ptr<pcre2_code> code;
  std::map<std::string, size_t> groups;  // Maps a part, such as "file", to its capture group.
  bool loop = false;

  static Result<std::shared_ptr<const Pattern>> read(const json::Value& json) {
    const auto text = std::string(pattern_settings) + json["regexp"].string();
    int error = 0;
    size_t offset = 0;
    Pattern pattern{{pcre2_compile(bytes_of(text), text.size(), PCRE2_ALT_BSUX, &error, &offset, nullptr),
                     pcre2_code_free}};
    if (!pattern.code || json["regexp"].string().empty())
      return fail("invalid regular expression \"{}\"", json["regexp"].string());
    for (const char* part : problem_parts) {
      const double group = json[part].number();
      if (json[part].is(json::Kind::number) && group >= 0 && group < 1000)
        pattern.groups[part] = static_cast<size_t>(group);
    }
    pattern.loop = json["loop"].boolean();
    return std::make_shared<const Pattern>(std::move(pattern));
  }

  // If the line matches, returns `parts` together with the values captured from this line.
  std::optional<StringMap> match(std::string_view line, StringMap parts) const {
    const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data(
        pcre2_match_data_create_from_pattern(code.get(), nullptr), pcre2_match_data_free);
    const int count = pcre2_match(code.get(), bytes_of(line), line.size(), 0, 0, data.get(), nullptr);
    if (count <= 0) return std::nullopt;
    const size_t* ends = pcre2_get_ovector_pointer(data.get());
    for (const auto& [part, group] : groups) {
      if (std::cmp_greater_equal(group, count) || ends[2 * group] >= ends[2 * group + 1]) continue;
      parts.emplace(part, line.substr(ends[2 * group], ends[2 * group + 1] - ends[2 * group]));
    }
    return parts;
  }
};

// The patterns are tried from last to first, so that one line advances a match by only one pattern.
std::optional<StringMap> Matchers::Matcher::match(std::string_view line) {
  for (size_t i = patterns.size(); i-- > 0;) {
    const auto before = i == 0 ? StringMap{} : so_far[i - 1];
    so_far[i] = before ? patterns[i]->match(line, *before) : std::nullopt;
    if (i + 1 < patterns.size() || !so_far[i]) continue;

    auto parts = std::move(so_far[i]).value_or(StringMap{});
    parts.insert(defaults.begin(), defaults.end());
    std::ranges::fill(so_far, std::nullopt);
    if (patterns[i]->loop && i > 0) so_far[i - 1] = before;
    return parts;
  }
  return std::nullopt;
}

Result<std::vector<Matchers::Matcher>> Matchers::read(std::string_view json) {
  const auto document = TRY(json::from_json(without_bom(json), json::JsonSyntax::lenient));
  std::vector<Matcher> read;
  for (const auto& entry : document["problemMatcher"].array()) {
    auto& matcher = read.emplace_back(Matcher{to_lower(entry["owner"].string())});
    for (const char* part : {"severity", "fromPath"}) {
      if (!entry[part].string().empty()) matcher.defaults[part] = entry[part].string();
    }
    for (const auto& pattern : entry["pattern"].array())
      matcher.patterns.push_back(TRY(Pattern::read(pattern)));
    const auto has_message = [](const auto& pattern) { return pattern->groups.contains("message"); };
    if (matcher.owner.empty() || std::ranges::none_of(matcher.patterns, has_message)) {
      return fail("a problem matcher needs an owner, and a pattern with a message");
    }
    matcher.so_far.resize(matcher.patterns.size());
  }
  return read;
}

Result<> Matchers::add(std::string_view json) {
  for (auto& matcher : TRY(read(json))) {
    remove(matcher.owner);
    matchers_.insert(matchers_.begin(), std::move(matcher));
  }
  return {};
}

Result<> Matchers::remove_those_in(std::string_view json) {
  for (const auto& matcher : TRY(read(json))) remove(matcher.owner);
  return {};
}

void Matchers::remove(std::string_view owner) {
  std::erase_if(matchers_, [&](const Matcher& matcher) { return equal_ignoring_case(matcher.owner, owner); });
}

std::optional<store::Annotation> Matchers::match(std::string_view line) {
  const auto plain = without_escapes(line);
  for (auto& matcher : matchers_) {
    const auto parts = matcher.match(plain);
    if (!parts) continue;
    for (auto& other : matchers_) {
      if (&other != &matcher) std::ranges::fill(other.so_far, std::nullopt);
    }
    if (auto annotation = annotation_from(*parts)) return annotation;
  }
  return std::nullopt;
}

}  // namespace wheelmill::run
