// joutvhu/get-release.
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <memory>

#include "actions/builtins.hpp"
#include "actions/releases/release_calls.hpp"
#include "json/json.hpp"

namespace wheelmill::actions {
namespace {

bool is_yes(std::string_view text) {
  constexpr std::array words{"y", "yes", "t", "true", "e", "enable", "enabled", "on", "ok", "1"};
  return std::ranges::count(words, to_lower(text)) > 0;
}

// The real action ignores a pattern that is not a valid regular expression.
bool matches_pattern(const std::string& pattern, const std::string& tag) {
  int error = 0;
  size_t offset = 0;
  const std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> code(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.c_str()), pattern.size(), PCRE2_ALT_BSUX, &error,
                    &offset, nullptr),
      pcre2_code_free);
  if (!code) return true;
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  return pcre2_match(code.get(), reinterpret_cast<PCRE2_SPTR>(tag.c_str()), tag.size(), 0, 0, data.get(),
                     nullptr) >= 0;
}

Result<json::Value> newest_release(const Step& step, const ReleaseCalls& calls) {
  for (const auto& release : TRY(calls.list())) {
    if (release["draft"].boolean() || (release["prerelease"].boolean() && !is_yes(step.input("prerelease"))))
      continue;
    if (matches_pattern(step.input("pattern"), release["tag_name"].string())) return release;
  }
  return json::Value();
}

Result<> run_get_release(Step& step) {
  const auto calls = ReleaseCalls::from_variable(step);
  auto tag = step.input("tag_name");
  const bool latest = tag.empty() && is_yes(step.input("latest"));
  if (tag.empty() && step.variable("GITHUB_REF_TYPE") == "tag") tag = step.variable("GITHUB_REF_NAME");

  const auto release = TRY(latest ? newest_release(step, calls) : calls.find("tags/" + tag));
  if (release.is(json::Kind::null)) {
    const auto problem = latest        ? "no local release matches the inputs"
                         : tag.empty() ? "no tag is given, and the run's ref is not a tag"
                                       : "there is no local release of the tag " + tag;
    if (is_yes(step.input("throwing"))) return fail("{}", problem);
    step.warn(problem);
    return {};
  }
  for (const auto name : workflow::find_builtin_action(step.name())->outputs) {
    step.set_output(std::string(name), json::to_text(release[name]));
    if (is_yes(step.input("debug"))) step.log(fmt::format("{}: {}", name, json::to_json(release[name])));
  }
  return {};
}

}  // namespace

Implementation get_release() { return {.run = run_get_release}; }

}  // namespace wheelmill::actions
