#include "wheel/packaging/label.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// Consumes one of the words, but only if a number follows it.
bool take_label_word(std::string_view& text, std::initializer_list<std::string_view> words) {
  for (const auto word : words) {
    auto rest = text;
    if (!take_prefix(rest, word)) continue;
    take_prefix(rest, ".");
    if (rest.empty() || !is_digit(rest[0])) continue;
    text = rest;
    return true;
  }
  return false;
}

// Consumes the ".8" of "12.8". A number with more than two digits is a date or a build number, and stays.
std::optional<int> take_dotted_part(std::string_view& text) {
  auto rest = text;
  if (!take_prefix(rest, ".")) return std::nullopt;
  const auto digits = take_digits(rest);
  if (digits.empty() || digits.size() > 2) return std::nullopt;
  text = rest;
  return small_number(digits);
}

// Consumes "12.8" or "12", or a form without a dot such as "128", "92" or "624". No toolkit in use has major
// version 1, so a leading "1" starts a two-digit major version.
Series take_toolkit_series(std::string_view& text) {
  const auto digits = take_digits(text);
  const size_t width = digits[0] == '1' ? 2 : 1;
  if (digits.size() <= width) return {small_number(digits), take_dotted_part(text)};
  return {small_number(digits.substr(0, width)), small_number(digits.substr(width, 1))};
}

// Parses a torch version without dots: "29" is 2.9, "113" is 1.13, "251" is 2.5.1 and "2100" is 2.10.0.
Series undotted_torch(std::string_view digits, const Compute& compute) {
  if (digits.size() == 1) return {small_number(digits)};
  // "210" can mean 2.1.0 or 2.10. With CUDA before 12.6 it means 2.1.0, because 2.10 has no such build.
  const bool early_cuda =
      compute.runtime == Runtime::cuda && compute.version->second && compute.version < Series{12, 6};
  const bool wide = digits.size() > 3 || (digits[1] == '1' && (digits[0] == '1' || !early_cuda));
  return {small_number(digits.substr(0, 1)), small_number(digits.substr(1, wide ? 2 : 1))};
}

bool take_abi_label(std::string_view& text, Label& label) {
  const bool old =
      take_prefix(text, "precxx11") || take_prefix(text, "pre.cxx11") || take_prefix(text, "cxx98");
  if (!old && !take_prefix(text, "cxx11")) return false;
  take_prefix(text, ".");
  const bool named = take_prefix(text, "abi");
  take_prefix(text, ".");
  label.cxx11_abi = !old && !take_prefix(text, "false") && !(named && take_prefix(text, "0"));
  take_prefix(text, "true");
  return true;
}

}  // namespace

std::optional<Series> parse_series(std::string_view text) {
  const auto first = take_digits(text);
  if (first.empty()) return std::nullopt;
  Series series{small_number(first)};
  if (take_prefix(text, ".") && !text.empty() && is_digit(text[0])) {
    series.second = small_number(take_digits(text));
  }
  return series;
}

std::string to_text(const Series& series) {
  return series.second ? fmt::format("{}.{}", series.first, *series.second) : std::to_string(series.first);
}

bool same_series(const Series& a, const Series& b) {
  return a.first == b.first && (!a.second || !b.second || a.second == b.second);
}

std::string to_text(const Compute& compute) {
  const auto version = compute.version ? " " + to_text(*compute.version) : "";
  switch (compute.runtime) {
    case Runtime::cpu: return "the CPU";
    case Runtime::cuda: return "CUDA" + version;
    case Runtime::rocm: return "ROCm" + version;
    case Runtime::xpu: return "XPU";
    default: return {};
  }
}

std::string to_slug(const Compute& compute) {
  const auto version = compute.version ? to_text(*compute.version) : "";
  switch (compute.runtime) {
    case Runtime::cpu: return "cpu";
    case Runtime::cuda: return "cu" + replace_all(version, ".", "");
    case Runtime::rocm: return "rocm" + version;
    case Runtime::xpu: return "xpu";
    default: return {};
  }
}

Label parse_label(std::string_view version) {
  const size_t plus = version.find('+');
  if (plus == std::string_view::npos) return {};
  auto local = to_lower(version.substr(plus + 1));
  std::ranges::replace_if(local, [](char c) { return c == '-' || c == '_'; }, '.');

  Label label;
  std::string_view undotted;
  for (std::string_view text = local; !text.empty();) {
    if (take_label_word(text, {"cuda", "cu"})) {
      label.compute = {Runtime::cuda, take_toolkit_series(text)};
      if (!text.starts_with("xpu")) take_prefix(text, "x");
    } else if (take_label_word(text, {"rocm"})) {
      label.compute = {Runtime::rocm, take_toolkit_series(text)};
    } else if (take_label_word(text, {"pytorch", "torch", "pt"})) {
      const auto digits = take_digits(text);
      if (const auto second = take_dotted_part(text)) {
        label.torch = {small_number(digits), second};
      } else {
        undotted = digits;
      }
    } else if (take_prefix(text, "cpu")) {
      label.compute = {Runtime::cpu};
    } else if (take_prefix(text, "xpu")) {
      label.compute = {Runtime::xpu};
    } else if (take_prefix(text, "rocm")) {
      label.compute = {Runtime::rocm};
    } else if (take_prefix(text, "andhigher")) {
      label.later_torch_too = true;
    } else if (!take_abi_label(text, label)) {
      // Skip the whole word, so that the "pt2" in "opt2" is not read as a torch version.
      const auto letters = std::ranges::find_if_not(text, is_letter) - text.begin();
      text.remove_prefix(std::max<size_t>(letters, 1));
    }
  }
  if (!undotted.empty()) label.torch = undotted_torch(undotted, label.compute);
  return label;
}

std::string to_text(const Label& label) {
  Strings parts;
  if (label.compute.runtime != Runtime::unknown) parts.push_back(to_text(label.compute));
  if (label.torch)
    parts.push_back("torch " + to_text(*label.torch) + (label.later_torch_too ? " or later" : ""));
  if (label.cxx11_abi) parts.emplace_back(abi_name(*label.cxx11_abi));
  return join(parts, ", ");
}

bool admits_torch(const Label& label, const Series& torch) {
  return !label.torch || same_series(*label.torch, torch) || (label.later_torch_too && torch > *label.torch);
}

std::string_view abi_name(bool cxx11_abi) { return cxx11_abi ? "C++11 ABI" : "old C++ ABI"; }

}  // namespace wheelmill::wheel
