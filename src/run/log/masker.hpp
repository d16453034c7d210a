// Replaces secrets in text with `***`.
//
// Programs often print a secret in an encoded or escaped form, so the masker also searches for the common
// forms of each secret.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill::run {

class Masker {
 public:
  // Adds a secret. Each of its lines is masked too, and so are its forms in base64, JSON, URLs, XML, shell
  // strings and expression strings.
  void add(std::string_view secret);
  // Windows programs may write in any code page, which changes every character that is not ASCII. After this
  // call, each run of ASCII characters in a secret is masked too.
  void expect_code_pages();

  bool finds_secret(std::string_view text) const;
  std::string mask(std::string_view text) const;
  // Like `mask`, but also masks long fragments of secrets. Use it for wheelmill's own errors, which may quote
  // a truncated value.
  std::string mask_pieces(std::string_view text) const;
  // Returns the length in bytes of the longest text that is masked.
  size_t longest() const { return longest_; }

 private:
  void add_forms(std::string_view secret);

  Strings secrets_;
  Strings patterns_;
  size_t longest_ = 0;
  bool expects_code_pages_ = false;
};

Masker masker_of(const StringMap& secrets);

}  // namespace wheelmill::run
