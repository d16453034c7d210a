#include "run/log/masker.hpp"

#include <algorithm>
#include <cstring>

#include "base/encoding.hpp"
#include "json/json.hpp"

namespace wheelmill::run {
namespace {

// Shorter pieces of base64 would match ordinary text by chance.
constexpr size_t shortest_piece = 6;

size_t search(std::string_view text, std::string_view pattern, size_t from) {
  const void* found = memmem(text.data() + from, text.size() - from, pattern.data(), pattern.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

// XML and HTML writers differ in which of the five special characters they escape, and in how they escape an
// apostrophe.
Strings xml_forms(std::string_view secret) {
  Strings forms{replace_all(replace_all(secret, "&", "&amp;"), "<", "&lt;")};
  forms.push_back(replace_all(forms.back(), "\"", "&quot;"));
  forms.push_back(replace_all(forms.front(), ">", "&gt;"));
  const auto quoted = forms.emplace_back(replace_all(forms.back(), "\"", "&quot;"));
  for (const char* apostrophe : {"&apos;", "&#39;", "&#x27;"})
    forms.push_back(replace_all(quoted, "'", apostrophe));
  return forms;
}

// Inside longer data, a secret can start at any of three offsets in a base64 group. Its last base64 character
// also depends on the bytes that follow.
Strings base64_forms(std::string_view secret) {
  Strings forms{to_base64(secret)};
  for (size_t skipped = 0; skipped < 3 && skipped < secret.size(); ++skipped) {
    const auto whole = to_base64(secret.substr(skipped));
    const auto certain = whole.substr(0, (secret.size() - skipped) * 4 / 3);
    if (certain.size() >= shortest_piece) forms.insert(forms.end(), {whole, certain});
  }
  // The `base64` program wraps its output, so mask each wrapped line too.
  constexpr size_t width = 76;
  const auto encoded = forms.front().substr(0, secret.size() * 4 / 3);
  for (size_t at = 0; encoded.size() > width && at + shortest_piece <= encoded.size(); at += width) {
    forms.push_back(encoded.substr(at, width));
  }
  return forms;
}

// Returns the runs of ASCII characters in the secret. Very short runs are left out, because they would match
// by chance.
Strings ascii_runs(std::string_view secret) {
  constexpr size_t shortest = 4;
  std::string text(secret);
  std::ranges::replace_if(text, [](unsigned char c) { return c >= 0x80 || c == '\r'; }, '\n');
  Strings runs;
  for (const auto piece : split(text, '\n')) {
    if (trim(piece).size() >= shortest) runs.emplace_back(trim(piece));
  }
  return runs;
}

using ByteRanges = std::vector<std::pair<size_t, size_t>>;

std::string with_masks(std::string_view text, ByteRanges found) {
  std::ranges::sort(found);

  // Secrets that overlap or touch become one mask, so that no part of either is visible.
  std::string masked;
  size_t done = 0;
  for (const auto& [start, end] : found) {
    if (start > done || masked.empty()) masked.append(text.substr(done, start - done)).append("***");
    done = std::max(done, end);
  }
  return masked.append(text.substr(done));
}

}  // namespace

void Masker::add(std::string_view secret) {
  if (trim(secret).empty()) return;
  secrets_.emplace_back(secret);
  add_forms(secret);
  const auto lines = replace_all(secret, "\r", "\n");
  for (const auto line : split(lines, '\n')) {
    if (!trim(line).empty() && trim(line) != secret) add_forms(trim(line));
  }
  if (expects_code_pages_) std::ranges::move(ascii_runs(secret), std::back_inserter(patterns_));
  std::ranges::sort(patterns_);
  patterns_.erase(std::ranges::unique(patterns_).begin(), patterns_.end());
}

void Masker::expect_code_pages() {
  expects_code_pages_ = true;
  for (const auto& secret : std::exchange(secrets_, {})) add(secret);
}

void Masker::add_forms(std::string_view secret) {
  const auto json = json::to_json(secret);
  auto forms = base64_forms(secret);
  std::ranges::move(xml_forms(secret), std::back_inserter(forms));
  forms.insert(forms.end(),
               {std::string(secret), json.substr(1, json.size() - 2), to_percent_encoded(secret),
                replace_all(to_percent_encoded(secret), "%20", "+"), replace_all(secret, "\"", "\\\""),
                replace_all(secret, "'", "''"), replace_all(secret, "'", "'\\''")});
  if (secret.size() > 8 && secret.starts_with('"') && secret.ends_with('"')) {
    forms.emplace_back(secret.substr(1, secret.size() - 2));
  }
  for (auto& form : forms) {
    // A form with several lines is masked line by line instead, which keeps the log's line breaks.
    if (form.contains('\n')) continue;
    longest_ = std::max(longest_, form.size());
    patterns_.push_back(std::move(form));
  }
}

bool Masker::finds_secret(std::string_view text) const {
  return !text.empty() && std::ranges::any_of(patterns_, [&](const auto& pattern) {
    return search(text, pattern, 0) != std::string_view::npos;
  });
}

std::string Masker::mask(std::string_view text) const {
  if (text.empty()) return {};
  ByteRanges found;
  for (const auto& pattern : patterns_) {
    for (size_t at = 0; (at = search(text, pattern, at)) != std::string_view::npos; ++at) {
      found.emplace_back(at, at + pattern.size());
    }
  }
  return with_masks(text, std::move(found));
}

std::string Masker::mask_pieces(std::string_view text) const {
  constexpr size_t piece = 8;
  const auto masked = mask(text);
  ByteRanges found;
  for (size_t at = 0; at + piece <= masked.size(); ++at) {
    const auto holds = [&](const std::string& secret) {
      return secret.contains(std::string_view(masked).substr(at, piece));
    };
    if (std::ranges::any_of(secrets_, holds)) found.emplace_back(at, at + piece);
  }
  return with_masks(masked, std::move(found));
}

Masker masker_of(const StringMap& secrets) {
  Masker masker;
  for (const auto& [name, secret] : secrets) masker.add(secret);
  return masker;
}

}  // namespace wheelmill::run
